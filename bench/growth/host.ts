import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isRunning } from "@remora/test-kit/processes";
import { CHECKOUT, Sandbox } from "@remora/test-kit/sandbox";
import { until } from "@remora/test-kit/until";
import { Wire } from "@remora/test-kit/wire";
import { cpuMilliseconds } from "../swarm/process-use.ts";

export interface Host {
  wire: Wire;
  socket: string;
  pid: number;
  /** Milliseconds of the host's CPU that the work takes, in all threads. */
  cpuOf(work: () => Promise<unknown>): Promise<number>;
  stop(): Promise<void>;
}

export async function inSandbox<T>(work: (box: Sandbox) => Promise<T>): Promise<T> {
  const box = new Sandbox();
  try {
    return await work(box);
  } finally {
    await box.dispose();
  }
}

/** Starts the built host as the plugin does, and waits for its index. */
export async function indexedHost(box: Sandbox, root: string): Promise<Host> {
  const attach = [`${CHECKOUT}/apps/nvim-host/dist/attach.cjs`, "--root", root];
  const { socket } = JSON.parse(execFileSync(process.execPath, attach, { env: box.env, encoding: "utf8" }));
  const wire = await Wire.open(socket, { keepsLines: false });
  await wire.call("client.hello", { root });
  await wire.call("swarm.sync");
  const { pid } = await wire.call("swarm.status");
  return {
    wire,
    socket,
    pid,
    async cpuOf(work) {
      const before = cpuMilliseconds(pid);
      await work();
      return cpuMilliseconds(pid) - before;
    },
    async stop() {
      await wire.call("host.stop");
      await until(() => !isRunning(pid));
    },
  };
}

/** Kilobytes in Remora's data folder. Stop the host first, so that its log is in the database. */
export function storedKilobytes(box: Sandbox): number {
  const folder = join(box.home, ".local/share/remora");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => statSync(join(folder, name)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1000;
}

export function repeat(count: number, text: (n: number) => string): string {
  return Array.from({ length: count }, (_, n) => text(n)).join("");
}
