import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { isRunning } from "./processes.ts";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

/** Makes the sandbox end the hosts, and then the status daemon, that its programs started on demand. */
export function stopServersWith(box: Sandbox): void {
  box.defer(async () => {
    await stopHosts(box);
    await stop(join(box.home, ".config/agents/agent-status.sock"), "daemon.stop");
  });
}

export function hostSockets(box: Sandbox): string[] {
  const folder = join(box.home, ".local/state/remora");
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(".sock")).map((name) => join(folder, name));
}

export async function stopHosts(box: Sandbox): Promise<void> {
  for (const socket of hostSockets(box)) await stop(socket, "host.stop");
}

/** Asks on a connection of its own. Gives undefined if nothing listens, or if the call fails. */
export function callOnce<T>(path: string, method: string, params: object = {}): Promise<T | undefined> {
  return new Promise((resolve) => {
    let received = "";
    const socket = connect(path).setEncoding("utf8");
    socket.on("error", () => {}).on("close", () => resolve(undefined));
    socket.on("data", (chunk) => {
      received += chunk;
      const lines = received.split("\n").slice(0, -1);
      const reply = lines.map((line) => JSON.parse(line)).find(({ id }) => id === 1);
      if (!reply) return;
      resolve(reply.result);
      socket.destroy();
    });
    socket.write(`${JSON.stringify({ id: 1, method, params })}\n`);
  });
}

async function stop(socket: string, method: string): Promise<void> {
  const stopping = await callOnce<{ pid: number }>(socket, method);
  if (stopping) await until(() => !isRunning(stopping.pid));
}
