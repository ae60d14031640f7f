import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isRunning } from "./processes.ts";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";
import { Wire } from "./wire.ts";

export function hostSockets(box: Sandbox): string[] {
  const folder = join(box.home, ".local/state/remora");
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(".sock")).map((name) => join(folder, name));
}

export async function stopHosts(box: Sandbox): Promise<void> {
  for (const socket of hostSockets(box)) {
    const stopping = await callOnce<{ pid: number }>(socket, "host.stop");
    if (stopping) await until(() => !isRunning(stopping.pid));
  }
}

/** Asks on a connection of its own. Gives undefined if nothing listens, or if the call fails. */
export async function callOnce<T>(path: string, method: string, params: object = {}): Promise<T | undefined> {
  const wire = await Wire.open(path).catch(() => undefined);
  const result = await wire?.call(method, params).catch(() => undefined);
  wire?.socket.destroy();
  return result;
}
