import picomatch from "picomatch/posix.js";
import { joinPath } from "../model/paths.ts";
import type { Project } from "../resolve/project.ts";

/** The folders that a workspace at `root` names, such as `packages/*`. A pattern that starts with `!` leaves folders out. */
export function workspaceMembers(project: Project, root: string, patterns: string[]): string[] {
  const ignore = patterns.flatMap((pattern) => (pattern.startsWith("!") && joinPath("", pattern.slice(1))) || []);
  const prefix = root && `${root}/`;
  return patterns.flatMap((pattern) => {
    if (pattern.startsWith("!")) return [];
    if (!/[*?[{]/.test(pattern)) return joinPath(root, pattern);
    const isMember = picomatch(joinPath("", pattern), { ignore, dot: true });
    return project.allFolders("").filter((at) => at.startsWith(prefix) && isMember(at.slice(prefix.length)));
  });
}
