import { statusSocketPath } from "@remora/config";
import { statusLogPath } from "@remora/config/internal";
import type { StatusMethods } from "@remora/protocol";
import { connect, createPeer, type Peer } from "@remora/rpc";
import { askWithin, connectOrStart } from "@remora/rpc/internal";
import { launcher, type Machine } from "./target.ts";

/** Gives `work` a connection to the status daemon. It is started as a hook would start it, if `start` says so. */
export async function withDaemon<T>(
  machine: Machine,
  start: boolean,
  work: (daemon: Peer<StatusMethods>) => Promise<T>,
): Promise<T | undefined> {
  const { env } = machine;
  const path = statusSocketPath(env);
  const command = [launcher(machine, "agent-status"), "daemon", "--on-demand"] as const;
  const socket = await (start ? connectOrStart(path, { command, env, logPath: statusLogPath(env) }) : connect(path));
  if (!socket) return undefined;
  try {
    return await work(askWithin(createPeer<StatusMethods>(socket), path));
  } finally {
    socket.destroy();
  }
}
