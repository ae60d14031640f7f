import { findProject, hostSocketPath } from "@remora/config";
import { hostLogPath } from "@remora/config/internal";
import { connectToHost, type HostConnection, type HostTarget } from "@remora/rpc/internal";
import { HOST_SCRIPT } from "./apps.ts";

export interface HostChoice {
  /** Any folder of the project. By default the current one. */
  root?: string | undefined;
  handlers?: HostTarget["handlers"];
}

export function locateHost(folder = "."): { root: string; socketPath: string } {
  const { root } = findProject(folder);
  return { root, socketPath: hostSocketPath(process.env, root) };
}

/** Connects to the project's host, which is started if it is not running. */
export async function connectHost({
  root: folder,
  handlers,
}: HostChoice = {}): Promise<HostConnection & { root: string }> {
  const { env } = process;
  const { root, socketPath } = locateHost(folder);
  const command = [process.execPath, HOST_SCRIPT, "--on-demand", "--root", root] as const;
  const host = await connectToHost({
    socketPath,
    autostart: { command, env, logPath: hostLogPath(env, root) },
    hello: { root, pane: env.TMUX_PANE, tmux: env.TMUX },
    version: REMORA_VERSION,
    handlers,
  });
  return { ...host, root };
}
