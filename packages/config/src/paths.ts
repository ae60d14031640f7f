import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Config } from "@remora/protocol";
import { existingRepositoryId, idsOfFolder, type Project, projectIds, worktreeIdPath } from "./project.ts";

type Env = NodeJS.ProcessEnv;

/** macOS allows 103 bytes. The rest is room for the temporary names that are bound beside a socket. */
const MAX_SOCKET_PATH_BYTES = 96;

export function homeFolder(env: Env): string {
  return env.HOME || homedir();
}

/** `$XDG_CONFIG_HOME/remora`: the user's remora.yaml and personas. */
export function configHome(env: Env): string {
  return xdgFolder(env, "XDG_CONFIG_HOME", ".config");
}

/** `$XDG_DATA_HOME/remora`: whatever must last. */
export function dataHome(env: Env): string {
  return xdgFolder(env, "XDG_DATA_HOME", ".local/share");
}

/** `$XDG_STATE_HOME/remora`: logs and the hosts' sockets. */
export function stateHome(env: Env): string {
  return xdgFolder(env, "XDG_STATE_HOME", ".local/state");
}

export function statusSocketPath(env: Env, given?: string): string {
  return fitSocketPath(given || usualStatusSocket(env));
}

/** Before it is fitted to a socket's length, which is how the hook's shell script knows it. */
export function usualStatusSocket(env: Env): string {
  return env.AGENT_STATUS_SOCKET || join(homeFolder(env), ".config/agents/agent-status.sock");
}

export function statusLogPath(env: Env): string {
  return join(stateHome(env), "status.log");
}

/** Not under `$XDG_RUNTIME_DIR`, which some of a user's processes have and others lack: all must find the one host. */
export function hostSocketPath(env: Env, root: string, given?: string | null): string {
  return fitSocketPath(given ? resolve(root, expandHome(env, given)) : join(stateHome(env), `${digest(root)}.sock`));
}

export function hostLogPath(env: Env, root: string): string {
  return join(stateHome(env), `${digest(root)}.log`);
}

/** What terminal agents have changed in a checkout. It is found by path, since an id would be written under `.git`. */
export function sessionsPath(env: Env, root: string): string {
  return join(stateHome(env), "sessions", `${digest(root)}.db`);
}

/** The file that names the socket of a checkout's running host. It is found by id, so also after a move. */
export function hostRecordPath(env: Env, project: Project): string {
  return join(stateHome(env), `${projectIds(project).checkout}.host`);
}

/** A path too long for a socket stands for a short one in a private folder of /tmp. */
function fitSocketPath(path: string): string {
  const absolute = resolve(path);
  if (Buffer.byteLength(absolute) <= MAX_SOCKET_PATH_BYTES) return absolute;
  return `/tmp/remora-${process.getuid?.()}/${digest(absolute)}.sock`;
}

interface Databases {
  indexPath: string;
  notesPath: string;
}

/**
 * Where a checkout's index and its repository's notes are stored, the index that a new worktree starts from, and
 * where this folder's data was before it was in a repository.
 */
export function swarmStorage(
  env: Env,
  project: Project,
  config: Config,
): Databases & { seedPath: string | undefined; worktreeIdPath: string | undefined; beforeGit: Databases | undefined } {
  const home = swarmHome(env, project, config);
  const databasesOf = ({ repository, checkout }: { repository: string; checkout: string }): Databases => ({
    indexPath: join(home, repository, `index-${checkout}.db`),
    notesPath: join(home, repository, "notes.db"),
  });
  const [ids, alone] = [projectIds(project), idsOfFolder(project.root)];
  return {
    ...databasesOf(ids),
    seedPath: ids.seed ? databasesOf({ ...ids, checkout: ids.seed }).indexPath : undefined,
    worktreeIdPath: worktreeIdPath(project),
    beforeGit: ids.repository === alone.repository ? undefined : databasesOf(alone),
  };
}

/** Where the repository's notes are, if it can have any yet. Unlike `swarmStorage`, it writes nothing. */
export function existingNotesPath(env: Env, project: Project, config: Config): string | undefined {
  const repository = existingRepositoryId(project);
  return repository && join(swarmHome(env, project, config), repository, "notes.db");
}

function swarmHome(env: Env, { root }: Project, config: Config): string {
  const chosen = config.swarm.workspace_path;
  return chosen ? resolve(root, expandHome(env, chosen)) : join(dataHome(env), "swarm");
}

function xdgFolder(env: Env, variable: string, fallback: string): string {
  const value = env[variable];
  return join(value && isAbsolute(value) ? value : join(homeFolder(env), fallback), "remora");
}

function expandHome(env: Env, path: string): string {
  return path === "~" || path.startsWith("~/") ? join(homeFolder(env), path.slice(1)) : path;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
