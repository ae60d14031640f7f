import { statusSocketPath } from "@remora/config";
import { statusLogPath } from "@remora/config/internal";
import {
  type LiveAgent,
  type LiveStatus,
  type StatusMethods,
  type StatusNotifications,
  statusNotifications,
} from "@remora/protocol";
import { type AutostartOptions, connect, createPeer, type Peer } from "@remora/rpc";
import { askWithin, connectOrStart, retireOlderDaemon } from "@remora/rpc/internal";
import { DAEMON_SCRIPT } from "../apps.ts";
import { warn } from "../output.ts";

export type Daemon = Peer<StatusMethods>;

export interface ClientOptions {
  socket?: string;
  /** Starts a daemon if there is none. */
  start?: boolean;
  /** Gives no advice about an older daemon. */
  isQuiet?: boolean;
  onChanged?: (status: LiveStatus) => void;
}

export function autostartOf(socket: string | undefined): AutostartOptions {
  const { env, execPath } = process;
  return {
    command: [execPath, DAEMON_SCRIPT, "--socket", statusSocketPath(env, socket)],
    env,
    logPath: statusLogPath(env),
  };
}

/** Gives `work` a connection to the daemon. With no daemon, the result is undefined. */
export async function withDaemon<T>(
  options: ClientOptions,
  work: (daemon: Daemon) => Promise<T>,
): Promise<T | undefined> {
  const { socket: given, start, onChanged } = options;
  const path = statusSocketPath(process.env, given);
  const socket = await (start ? connectOrStart(path, autostartOf(given)) : connect(path));
  if (!socket) return undefined;
  const handlers = { "status.changed": onChanged };
  const peer = createPeer<StatusMethods, StatusNotifications>(socket, { methods: statusNotifications, handlers });
  try {
    const daemon = askWithin(peer, path);
    const { hasGone, advice } = await retireOlderDaemon(daemon, REMORA_VERSION);
    if (advice && !options.isQuiet) warn(advice);
    return await (hasGone ? withDaemon({ ...options, start: true }, work) : work(daemon));
  } finally {
    socket.destroy();
  }
}

export async function readStatus(socket: string | undefined): Promise<LiveStatus> {
  return (await withDaemon({ socket }, (daemon) => daemon.request("status", {}))) ?? { sessions: [] };
}

export function agentsOf({ sessions }: LiveStatus): LiveAgent[] {
  return sessions.flatMap((session) => session.agents);
}
