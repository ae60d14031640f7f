import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../task.ts";

/**
 * The first of the worktree's Claude Code files that is not as in the checkout. The user trusted the checkout's, and
 * another base or the agent itself may have changed these. Claude Code could take them from the checkout instead,
 * but would then run their hooks there too.
 */
export function unvettedSettings({ root, worktree }: Task): string | undefined {
  const folder = join(worktree, ".claude");
  const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  const names = isFolder ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return [".mcp.json", ...names.map((name) => join(".claude", name))].find((path) => {
    const own = contentOf(join(worktree, path));
    return own !== undefined && own !== contentOf(join(root, path));
  });
}

function contentOf(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "latin1") : undefined;
}
