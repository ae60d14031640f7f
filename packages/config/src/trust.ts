import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { dataHome } from "./paths.ts";
import type { Project } from "./project.ts";

const GUARDED_FILES = ["remora.yaml", ".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];
const GUARDED_FOLDERS = [".remora/personas", ".claude/agents", ".claude/commands", ".claude/hooks", ".claude/skills"];

/** The project's files that apply only after `remora trust`, relative to its root. */
export function trustedFiles({ root }: Project): string[] {
  const inFolders = GUARDED_FOLDERS.flatMap((folder) => entriesUnder(root, folder));
  return [...GUARDED_FILES, ...inFolders.sort()].filter((path) => stat(join(root, path))?.isFile());
}

/**
 * Follows symlinks, and reads each folder once. Of a folder that holds `top`, as one that a link to `..` leads to,
 * only its own files count, since its folders may be the whole disk.
 */
function entriesUnder(root: string, top: string): string[] {
  const entries = [top];
  const seen = new Set<string>();
  for (const entry of entries) {
    const path = join(root, entry);
    const real = stat(path)?.isDirectory() && realpathSync.native(path);
    if (!real || seen.has(real)) continue;
    seen.add(real);
    const isAbove = join(root, top).startsWith(join(real, "/"));
    for (const name of readdirSync(path).sort()) {
      if (!isAbove || stat(join(path, name))?.isFile()) entries.push(join(entry, name));
    }
  }
  return entries.slice(1);
}

/** Whether the user has trusted those files as they are now, in any worktree of the repository. */
export function isTrusted(env: NodeJS.ProcessEnv, project: Project): boolean {
  // Nothing is read of a project that was never trusted, wherever its links lead.
  return existsSync(recordFolder(env, project)) && existsSync(recordPath(env, project));
}

/** Whether the user trusted those files once, but not as they are now. */
export function hasTrustLapsed(env: NodeJS.ProcessEnv, project: Project): boolean {
  const path = recordPath(env, project);
  return existsSync(dirname(path)) && !existsSync(path) && trustedFiles(project).length > 0;
}

export function trustProject(env: NodeJS.ProcessEnv, project: Project): void {
  record(env, project, trustedFiles(project));
}

/** The files at and under `places`, where a task's agent other than Claude looks for its settings. */
export function settingsFiles({ root }: Project, places: string[]): string[] {
  return places
    .flatMap((place) => [place, ...entriesUnder(root, place)])
    .filter((path) => stat(join(root, path))?.isFile());
}

/** Each such agent has a record of its own, so a change to its files ends the trust in nothing else. */
export function trustSettings(env: NodeJS.ProcessEnv, project: Project, places: string[]): void {
  const files = settingsFiles(project, places);
  if (files.length > 0) record(env, project, files);
}

export function areSettingsTrusted(env: NodeJS.ProcessEnv, project: Project, places: string[]): boolean {
  if (!isTrusted(env, project)) return false;
  const files = settingsFiles(project, places);
  return files.length === 0 || existsSync(recordPath(env, project, files));
}

export function revokeTrust(env: NodeJS.ProcessEnv, project: Project): void {
  rmSync(recordFolder(env, project), { recursive: true, force: true });
}

function record(env: NodeJS.ProcessEnv, project: Project, files: string[]): void {
  const path = recordPath(env, project, files);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${project.root}\n`, { mode: 0o600 });
}

/** Keyed by place and not by the project's id, which an unpacked archive could bring along. */
function recordFolder(env: NodeJS.ProcessEnv, project: Project): string {
  return join(dataHome(env), "trust", sha256(project.git?.commonDir ?? project.root));
}

function recordPath(env: NodeJS.ProcessEnv, project: Project, files = trustedFiles(project)): string {
  const contents = files.map((path) => [path, sha256(readFileSync(join(project.root, path)))]);
  return join(recordFolder(env, project), sha256(JSON.stringify(contents)));
}

function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

function stat(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
