import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, linkSync, lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import { isRefusal, openSocket } from "./connect.ts";
import { checkSocketOwner } from "./socket-folder.ts";

export interface Listener {
  /** Stops listening, removes the socket file and closes every connection. */
  close(): Promise<void>;
}

/**
 * Listens on a socket that only this user can open, or returns undefined if a live process has it.
 * The socket is bound under a temporary name and then linked into place, so the path never names a socket that
 * is not yet listening, and a refused connection always means that its owner is dead.
 */
export async function listenAlone(path: string, onConnection: (socket: Socket) => void): Promise<Listener | undefined> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    onConnection(socket);
  });
  const own = join(dirname(path), `.${randomBytes(4).toString("hex")}`);
  let inode: number | undefined;
  const close = async (): Promise<void> => {
    if (inode !== undefined && lstatSync(path, { throwIfNoEntry: false })?.ino === inode) rmSync(path, { force: true });
    inode = undefined;
    server.close();
    const closing = [...sockets].map((socket) => new Promise((resolve) => socket.once("close", resolve).destroySoon()));
    // A client that has stopped reading must not hold up the exit.
    await Promise.race([Promise.all(closing), sleep(500, undefined, { ref: false })]);
    for (const socket of sockets) socket.destroy();
  };
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    checkSocketOwner(path);
    await once(server.listen({ path: own, backlog: 4096 }), "listening");
    chmodSync(own, 0o600);
    if (await take(path, own)) inode = lstatSync(own).ino;
    rmSync(own, { force: true });
  } catch (error) {
    await close();
    if (error instanceof RemoraError) throw error;
    throw new RemoraError("listen_failed", `Cannot listen on ${path}: ${errorMessage(error)}`, { cause: error });
  }
  if (inode !== undefined) return { close };
  await close();
  return undefined;
}

/** Makes `path` a name of the socket `own`, unless a live socket has it. */
async function take(path: string, own: string): Promise<boolean> {
  for (;;) {
    try {
      linkSync(own, path);
      return true;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
    const stale = identify(path);
    if (!stale) continue;
    if (await isLive(path)) return false;
    // Only the holder of this claim may replace that dead socket. A claim is a socket too, so it can be reclaimed.
    const claim = join(dirname(path), `.${stale.inode.toString(36)}~`);
    if (!(await take(claim, own))) {
      await sleep(5);
      continue;
    }
    if (identify(path)?.birth === stale.birth) {
      renameSync(claim, path);
      return true;
    }
    rmSync(claim);
  }
}

function identify(path: string): { inode: bigint; birth: string } | undefined {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if (stats && !stats.isSocket()) {
    throw new RemoraError("listen_failed", `${path} exists and is not a socket. Move it, or choose another socket.`);
  }
  return stats && { inode: stats.ino, birth: `${stats.ino}:${stats.mtimeNs}` };
}

async function isLive(path: string): Promise<boolean> {
  try {
    (await openSocket(path)).destroy();
    return true;
  } catch (error) {
    return !isRefusal(error);
  }
}
