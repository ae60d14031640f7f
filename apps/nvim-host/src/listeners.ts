import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { errorCode, errorMessage, type HostMethods, RemoraError } from "@remora/protocol";
import { connect, createPeer } from "@remora/rpc";
import { type Listener, listenAlone } from "@remora/rpc/internal";

/** Takes a socket for a host in the foreground. A host of the same project that was started on demand gives way. */
export async function takeOver(path: string, root: string, onConnection: (socket: Socket) => void): Promise<Listener> {
  for (let tries = 0; tries < 3; tries++) {
    const listener = await listenAlone(path, onConnection);
    if (listener) return listener;
    const socket = await connect(path);
    if (!socket) continue;
    const other = createPeer<HostMethods>(socket);
    try {
      const status = await other.request("swarm.status", {});
      if (status.root !== root)
        throw new RemoraError("socket_taken", `${path} is the socket of the host for ${status.root}.`);
      if (!status.on_demand || !(await other.request("host.stop", { if_idle: true })).stopping) break;
      await other.closed;
    } catch (error) {
      if (errorCode(error) !== "host_displaced") throw error;
      await other.closed;
    } finally {
      other.close();
    }
  }
  throw new RemoraError("host_running", `A host for ${root} is already running, at ${path}. \`remora stop\` ends it.`);
}

/** Listens on loopback. The token is `$REMORA_TOKEN`, or else one that is kept in a private file. */
export async function listenOnPort(
  port: number,
  { env, tokenPath }: { env: NodeJS.ProcessEnv; tokenPath: string },
  onConnection: (socket: Socket, token: string) => void,
): Promise<Listener & { description: string }> {
  if (!env.REMORA_TOKEN && !existsSync(tokenPath)) {
    mkdirSync(dirname(tokenPath), { recursive: true, mode: 0o700 });
    writeFileSync(tokenPath, `${randomBytes(24).toString("base64url")}\n`, { mode: 0o600 });
  }
  const token = env.REMORA_TOKEN || readFileSync(tokenPath, "utf8").trim();
  if (!token) throw new RemoraError("listen_failed", `${tokenPath} is empty. Delete it to get a new token.`);
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => onConnection(socket, token));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new RemoraError("listen_failed", `Cannot listen on port ${port}: ${errorMessage(error)}`);
  });
  const address = server.address();
  const actual = typeof address === "object" ? address?.port : port;
  return {
    description: `127.0.0.1:${actual}, with the token in ${env.REMORA_TOKEN ? "$REMORA_TOKEN" : tokenPath}`,
    close: async () => void server.close(),
  };
}
