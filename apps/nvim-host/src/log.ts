import { fstatSync, ftruncateSync } from "node:fs";
import type { Config } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";

const LEVELS = ["debug", "info", "warn", "error"] as const;
const MAX_FILE_BYTES = 1024 * 1024;

export type Log = (level: (typeof LEVELS)[number], message: string) => void;

/** Logs to standard error, which for a host started on demand is a file that is emptied when it grows too large. */
export function createLog(config: () => Config, ownsFile: boolean): Log {
  return (level, message) => {
    const { daemon, model } = config();
    if (LEVELS.indexOf(level) < LEVELS.indexOf(daemon.log_level)) return;
    const safe = model.api_key.length > 5 ? message.replaceAll(model.api_key, "[key]") : message;
    try {
      if (ownsFile && fstatSync(2).size > MAX_FILE_BYTES) ftruncateSync(2);
      process.stderr.write(`${new Date().toISOString()} ${level} ${printable(safe.slice(0, 4000))}\n`);
    } catch {
      // A full disk must not end the host.
    }
  };
}
