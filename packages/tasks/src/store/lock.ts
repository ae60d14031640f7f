import { execFileSync } from "node:child_process";
import { existsSync, linkSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "@remora/protocol";
import { systemTraits } from "@remora/protocol/internal";
import { namesIn } from "./files.ts";

// The lock is the highest `lock.N`, which names its holder. Taking it means creating the next number, which only
// one process can do, so a dead holder's lock is never removed and two takers cannot both win.

/** Returns the function that releases the lock, or nothing if a live process holds it. */
export function takeLock(folder: string): (() => void) | undefined {
  const last = lastNumber(folder);
  if (holderOf(folder, last) !== undefined) return undefined;
  const path = join(folder, `lock.${last + 1}`);
  const draft = join(folder, `lock-draft.${process.pid}`);
  try {
    writeFileSync(draft, `${process.pid}\n${birthOf(process.pid)}`);
    linkSync(draft, path);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return undefined;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return () => {
    if (existsSync(path)) truncateSync(path);
  };
}

/** The id of the live process that holds the lock. */
export function lockHolder(folder: string): number | undefined {
  return holderOf(folder, lastNumber(folder));
}

function lastNumber(folder: string): number {
  return Math.max(0, ...namesIn(folder).map((name) => Number(name.match(/^lock\.(\d+)$/)?.[1] ?? 0)));
}

function holderOf(folder: string, number: number): number | undefined {
  const path = join(folder, `lock.${number}`);
  const [pid, birth] = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return birth && birthOf(Number(pid)) === birth ? Number(pid) : undefined;
}

/** When a live process started, which tells it from a later one with the same id. */
function birthOf(pid: number): string | undefined {
  try {
    if (systemTraits().hasProc) {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
      return fields[0] === "Z" ? undefined : `${boot} ${fields[19]}`;
    }
    const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } } as const;
    const line = execFileSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], options).trim();
    return line.startsWith("Z") ? undefined : line.replace(/^\S+\s+/, "");
  } catch {
    return undefined;
  }
}
