import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { statusLogPath } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import { startDaemon } from "./daemon.ts";
import { createLog } from "./log.ts";

const IDLE_MS = 10 * 60_000;

// `--foreground` is for a daemon that a person or a service started: it logs to standard error too, and stays when idle.
const options = { socket: { type: "string" }, foreground: { type: "boolean", default: false } } as const;

// Left alone, V8 takes 30 MB more under load. A small process also starts tmux sooner.
setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=20");

try {
  const { socket, foreground } = parseArgs({ options }).values;
  const { env } = process;
  const log = createLog(statusLogPath(env), foreground);
  const idleMs = foreground ? undefined : IDLE_MS;
  const daemon = await startDaemon({ env, socket, idleMs, log, version: REMORA_VERSION });
  if (daemon) {
    process.chdir("/");
    process.on("SIGINT", daemon.stop).on("SIGTERM", daemon.stop);
    process.on("SIGHUP", foreground ? daemon.stop : () => {});
    process.on("uncaughtException", (error) => log(error.stack ?? error.message));
    process.stderr.on("error", () => {});
    await daemon.stopped;
  } else if (foreground) {
    process.stderr.write("agent-status: a daemon is already running, and is left alone.\n");
  }
  process.exit(0);
} catch (error) {
  process.stderr.write(`agent-status: ${errorMessage(error)}\n`);
  process.exit(1);
}
