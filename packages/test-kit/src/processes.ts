import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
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
