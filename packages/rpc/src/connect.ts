import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, statSync } from "node:fs";
import { createConnection, type Socket } from "node:net";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import { checkSocketOwner } from "./socket-folder.ts";

const START_TIMEOUT_MS = 20_000;

export interface AutostartOptions {
  /** The server's argv. It must exit with 0 when it finds another one listening. */
  command: readonly [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /** Takes the server's standard error, which is quoted if it fails to start. */
  logPath: string;
}

/** Connects, or returns undefined if nothing listens there. */
export async function connect(path: string): Promise<Socket | undefined> {
  checkSocketOwner(path);
  try {
    return await openSocket(path);
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw new RemoraError("connect_failed", `Cannot connect to ${path}: ${errorMessage(error)}`, { cause: error });
  }
}

/** Connects, first starting the server as a detached process if nothing listens. */
export async function connectOrStart(
  path: string,
  { command, env, logPath }: AutostartOptions,
  signal?: AbortSignal,
): Promise<Socket> {
  const running = await connect(path);
  if (running) return running;
  signal?.throwIfAborted();

  mkdirSync(dirname(logPath), { recursive: true, mode: 0o700 });
  const log = openSync(logPath, "a", 0o600);
  const logStart = statSync(logPath).size;
  const child = spawn(command[0], command.slice(1), {
    cwd: "/",
    env,
    detached: true,
    stdio: ["ignore", "ignore", log],
  });
  closeSync(log);
  let failure: string | undefined;
  child.on("error", (error) => (failure = error.message)).unref();
  child.on("exit", (code, signal) => {
    if (code === 0) return;
    const output = readFileSync(logPath).subarray(logStart).toString().trim();
    failure = output.slice(-2000) || `${command.join(" ")} ended with ${signal ?? `status ${code}`}`;
  });

  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(8, undefined, { signal })) {
    const socket = await connect(path);
    if (socket) return socket;
    if (failure) throw new RemoraError("start_failed", failure);
  }
  throw new RemoraError("start_failed", `Nothing listened on ${path} after 20 s. See ${logPath}.`);
}

export async function openSocket(path: string): Promise<Socket> {
  const socket = createConnection(path);
  await once(socket, "connect");
  return socket;
}

export function isRefusal(error: unknown): boolean {
  return ["ENOENT", "ECONNREFUSED", "ENOTDIR"].includes(errorCode(error) ?? "");
}
