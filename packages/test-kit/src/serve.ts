import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { REMORA } from "./commands.ts";
import type { Sandbox } from "./sandbox.ts";
import { Wire } from "./wire.ts";

export interface ServedHost {
  pid: number;
  socket: string;
  wire: Wire;
  log(): string;
  /** Sends the signal and waits for the exit. */
  kill(signal?: NodeJS.Signals): Promise<void>;
}

export interface ServeOptions {
  args?: string[];
  env?: Record<string, string>;
  /** A command that ends by running its arguments in the same process. */
  prefix?: string[];
  keepsLines?: boolean;
}

/** Starts the built `remora serve` for a project, and connects to it. */
export async function serve(box: Sandbox, root: string, options: ServeOptions = {}): Promise<ServedHost> {
  const socket = `${box.dir}/host.sock`;
  const [command = "", ...args] = [
    ...(options.prefix ?? []),
    process.execPath,
    REMORA,
    "serve",
    "--root",
    root,
    "--socket",
    socket,
  ];
  const child = spawn(command, [...args, ...(options.args ?? [])], {
    env: { ...box.env, ...options.env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const exited = once(child, "exit");
  const kill = async (signal: NodeJS.Signals = "SIGTERM"): Promise<void> => {
    child.kill(signal);
    await exited;
  };
  box.defer(kill);
  for (; child.exitCode === null && child.signalCode === null; await sleep(3)) {
    const wire = await Wire.open(socket, options).catch(() => undefined);
    if (wire) return { pid: child.pid ?? 0, socket, wire, log: () => log, kill };
  }
  throw new Error(`The host did not start: ${log}`);
}
