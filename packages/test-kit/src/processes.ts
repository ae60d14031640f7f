import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { until } from "./until.ts";

/** A zombie counts as gone: in a container nobody may ever collect it. */
export function isRunning(pid: number): boolean {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}

/** Waits until a script has written a line of process ids to `path`, and returns them. */
export async function pidsIn(path: string): Promise<number[]> {
  await until(() => existsSync(path) && readFileSync(path, "utf8").endsWith("\n"));
  return readFileSync(path, "utf8").trim().split(/\s+/).map(Number);
}

/** Kills the processes whose HOME lies in `folder`, and says how many there were. */
export function killProcessesOf(folder: string): number {
  const found = environments().filter(({ text }) => text.includes(`HOME=${folder}/`));
  for (const { pid } of found) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
  return found.length;
}

function environments(): { pid: number; text: string }[] {
  if (!existsSync("/proc/self/environ")) {
    const listing = execFileSync("ps", ["-xEww", "-o", "pid=", "-o", "command="], { maxBuffer: 2 ** 28 });
    return `${listing}`.split("\n").map((text) => ({ pid: Number.parseInt(text, 10), text }));
  }
  return readdirSync("/proc").flatMap((name) => {
    try {
      return /^\d+$/.test(name) ? { pid: Number(name), text: readFileSync(`/proc/${name}/environ`, "utf8") } : [];
    } catch {
      // It has ended, or is another user's.
      return [];
    }
  });
}
