import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ClientMethods,
  clientMethods,
  errorCode,
  type HostMethods,
  type ParamsOf,
  RemoraError,
} from "@remora/protocol";
import { type AutostartOptions, connect, connectOrStart } from "./connect.ts";
import { createPeer, type Handlers, type Peer } from "./peer.ts";
import { isOlder } from "./versions.ts";

const MAX_RESULT_BYTES = 500 * 1024 * 1024;
const HELLO_TIMEOUT_MS = 20_000;
const TRIES = 4;

export interface HostTarget {
  socketPath: string;
  autostart: AutostartOptions;
  hello: ParamsOf<HostMethods["client.hello"]>;
  /** The caller's version. An older host is replaced once it is idle. */
  version: string;
  handlers?: Partial<Handlers<ClientMethods>>;
}

export interface HostConnection extends Peer<HostMethods> {
  /** What the user should be told, such as settings that were ignored. */
  readonly notices: string[];
}

/** Connects to a project's host, starting it if need be. */
export async function connectToHost(target: HostTarget): Promise<HostConnection> {
  const { socketPath, autostart, hello, version, handlers = {} } = target;
  for (let tries = 1; ; tries++) {
    const socket = await connectOrStart(socketPath, autostart);
    const host = createPeer<HostMethods, ClientMethods>(socket, {
      methods: clientMethods,
      handlers,
      maxLineBytes: MAX_RESULT_BYTES,
    });
    const silent = new RemoraError(
      "host_hung",
      `The host at ${socketPath} does not answer. End its process, and try again.`,
    );
    const timeout = sleep(HELLO_TIMEOUT_MS, undefined, { ref: false }).then(() => Promise.reject(silent));
    try {
      const greeting = await Promise.race([host.request("client.hello", hello), timeout]);
      if (!isOlder(greeting.version, version) && !greeting.outdated) return { ...host, notices: greeting.notices };
      if (tries === TRIES || !(await host.request("host.stop", { if_idle: true })).stopping) {
        const notice = `An older host (${greeting.version}) is still at work here. When its turns have ended, run \`remora stop\`.`;
        return { ...host, notices: [...greeting.notices, notice] };
      }
      await host.closed;
    } catch (error) {
      const isDisplaced = errorCode(error) === "host_displaced";
      if (isDisplaced) await Promise.race([host.closed, timeout]);
      socket.destroy();
      const wasLeaving = isDisplaced || errorCode(error) === "disconnected";
      if (!wasLeaving || tries === TRIES) throw error;
    }
  }
}

/**
 * Ends the host that a project left behind when it was moved, whose socket is named in the file `recordPath`.
 * Any request makes such a host notice, and does no harm to another that has that socket now. Says whether one ended.
 */
export async function endDisplacedHost(recordPath: string, ownSocket: string): Promise<boolean> {
  const path = await readFile(recordPath, "utf8").catch(() => "");
  const socket = path && path !== ownSocket && (await connect(path));
  if (!socket) return false;
  const host = createPeer<HostMethods>(socket);
  const timer = setTimeout(() => socket.destroy(), HELLO_TIMEOUT_MS);
  const isDisplaced = await host.request("ping", {}).then(
    () => false,
    (error) => errorCode(error) === "host_displaced",
  );
  if (isDisplaced) await host.closed;
  clearTimeout(timer);
  socket.destroy();
  return isDisplaced;
}
