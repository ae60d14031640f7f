import { findProject, hostSocketPath } from "@remora/config";
import { hostLogPath } from "@remora/config/internal";
import { connectToHost, type HostConnection, type HostTarget } from "@remora/rpc/internal";

/** How to start a host. Only an app knows where it is installed. */
export interface HostProgram {
  script: string;
  /** The caller's own version, which the host's is compared with. */
  version: string;
  env: NodeJS.ProcessEnv;
}

export interface HostChoice {
  /** Any folder of the project. By default the current one. */
  root?: string | undefined;
  handlers?: HostTarget["handlers"];
}

export function locateHost(env: NodeJS.ProcessEnv, folder = "."): { root: string; socketPath: string } {
  const { root } = findProject(folder);
  return { root, socketPath: hostSocketPath(env, root) };
}

/** Connects to the project's host, which is started if it is not running. */
export async function connectHost(
  { script, version, env }: HostProgram,
  { root: folder, handlers }: HostChoice = {},
): Promise<HostConnection & { root: string }> {
  const { root, socketPath } = locateHost(env, folder);
  const command = [process.execPath, script, "--on-demand", "--root", root] as const;
  const host = await connectToHost({
    socketPath,
    autostart: { command, env, logPath: hostLogPath(env, root) },
    hello: { root, pane: env.TMUX_PANE, tmux: env.TMUX, env },
    version,
    handlers,
  });
  return { ...host, root };
}
