import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

export function residentMegabytes(pid: number): number {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
}

/** User and system time to 10 ms. Only Linux can tell the main thread's from that of all. */
export function cpuMilliseconds(pid: number, threads: "all" | "main" = "all"): number {
  if (existsSync(`/proc/${pid}/stat`)) {
    const fields = readFileSync(`/proc/${pid}${threads === "main" ? `/task/${pid}` : ""}/stat`, "utf8")
      .replace(/.*\) /s, "")
      .split(" ");
    return (Number(fields[11]) + Number(fields[12])) * 10;
  }
  const parts = execFileSync("ps", ["-o", "time=", "-p", String(pid)], { encoding: "utf8" }).split(":");
  return parts.reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
}
