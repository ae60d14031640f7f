import { join } from "node:path";
import { stateHome, statusSocketPath } from "@remora/config";
import {
  errorCode,
  type LiveStatus,
  RemoraError,
  type StatusMethods,
  type StatusNotifications,
  statusNotifications,
} from "@remora/protocol";
import { type AutostartOptions, connect, connectOrStart, createPeer, type Peer } from "@remora/rpc";
import { DAEMON_SCRIPT } from "../apps.ts";
import { warn } from "../output.ts";

const ANSWER_TIMEOUT_MS = 5000;

export type Daemon = Peer<StatusMethods>;

export interface ClientOptions {
  socket?: string;
  /** Starts a daemon if there is none. */
  start?: boolean;
  onChanged?: (status: LiveStatus) => void;
}

export function autostartOf(socket: string | undefined): AutostartOptions {
  const { env, execPath } = process;
  return {
    command: [execPath, DAEMON_SCRIPT, "--socket", statusSocketPath(env, socket)],
    env,
    logPath: join(stateHome(env), "status.log"),
  };
}

/** Gives `work` a connection to the daemon. With no daemon, the result is undefined. */
export async function withDaemon<T>(
  options: ClientOptions,
  work: (daemon: Daemon) => Promise<T>,
): Promise<T | undefined> {
  let daemon = await open(options);
  try {
    if (daemon && (await retireIfOlder(daemon))) daemon = await open({ ...options, start: true });
    return daemon && (await work(daemon));
  } finally {
    daemon?.close();
  }
}

async function open({ socket: given, start, onChanged }: ClientOptions): Promise<Daemon | undefined> {
  const path = statusSocketPath(process.env, given);
  const socket = await (start ? connectOrStart(path, autostartOf(given)) : connect(path));
  if (!socket) return undefined;
  const peer = createPeer<StatusMethods, StatusNotifications>(socket, {
    methods: statusNotifications,
    handlers: { "status.changed": onChanged },
  });
  const hung = `The daemon on ${path} does not answer. End its process, and the next agent starts a new one.`;
  return {
    ...peer,
    request: (method, params) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => {
          reject(new RemoraError("daemon_hung", hung));
          socket.destroy();
        }, ANSWER_TIMEOUT_MS);
        peer
          .request(method, params)
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      }),
  };
}

/** Stops a daemon of an older version if that loses no agent. Returns whether it has gone. */
async function retireIfOlder(daemon: Daemon): Promise<boolean> {
  const { version } = await daemon.request("daemon.info", {}).catch((error) => {
    if (errorCode(error) !== "method_not_found") throw error;
    throw new RemoraError("foreign_daemon", "Another program has the status socket. Stop it, or use --socket.");
  });
  if (!isOlder(version, REMORA_VERSION)) return false;
  const { stopping } = await daemon.request("daemon.stop", { if_idle: true });
  if (stopping) await daemon.closed;
  else warn(`The daemon is version ${version}, and has agents. To move to ${REMORA_VERSION}, run: agent-status stop`);
  return stopping;
}

/** A pre-release is older than its release. */
function isOlder(version: string, than: string): boolean {
  const key = (text: string): string => `${text.replace(/\d+/g, (digits) => digits.padStart(9, "0"))}~`;
  return key(version) < key(than);
}
