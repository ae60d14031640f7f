import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { printable } from "@remora/protocol/internal";

const MAX_FILE_BYTES = 256 * 1024;
const MAX_LINE_LENGTH = 1000;
const MAX_LINES_PER_SECOND = 20;

export type Log = (problem: string) => void;

/** A log of problems. It keeps one older file, and a flood of problems costs little time and no more room. */
export function createLog(path: string, alsoToStderr: boolean): Log {
  let second = 0;
  let lines = 0;
  return (problem) => {
    const now = new Date();
    lines = Math.floor(+now / 1000) === second ? lines + 1 : 1;
    second = Math.floor(+now / 1000);
    if (lines > MAX_LINES_PER_SECOND) return;
    const note = lines === MAX_LINES_PER_SECOND ? " (more in this second are left out)" : "";
    const line = `${now.toISOString()} ${printable(problem.slice(0, MAX_LINE_LENGTH))}${note}\n`;
    if (alsoToStderr) process.stderr.write(line);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, line, { mode: 0o600 });
    } catch {
      // A full disk must not take the bar down.
    }
  };
}
