import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

export function residentMegabytes(pid: number): number {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
}

/** User and system time of all threads, to 10 ms. */
export function cpuMilliseconds(pid: number): number {
  if (existsSync(`/proc/${pid}/stat`)) {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "").split(" ");
    return (Number(fields[11]) + Number(fields[12])) * 10;
  }
  const parts = execFileSync("ps", ["-o", "time=", "-p", String(pid)], { encoding: "utf8" }).split(":");
  return parts.reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
}
