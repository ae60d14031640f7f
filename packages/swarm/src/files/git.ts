import { execFile, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { RemoraError } from "@remora/protocol";

export interface GitOutput {
  stdout: Buffer;
  /** 0 or 1. Several commands say "no" with 1. */
  status: number;
}

/** Runs a git command that only reads. Any status above 1 throws, with git's own words. */
export function runGit(root: string, env: NodeJS.ProcessEnv, args: string[], input = ""): Promise<GitOutput> {
  // core.fsmonitor names a program, and an unpacked archive can bring its own .git/config.
  const argv = ["-c", "core.fsmonitor=false", "--no-optional-locks", ...args];
  // Not execa, which takes longer to load than a restart may take in all.
  return new Promise((resolve, reject) => {
    const git = execFile(
      "git",
      argv,
      { cwd: root, env, maxBuffer: Infinity, encoding: "buffer" },
      (error, stdout, stderr) => {
        if (!error || error.code === 1) return resolve({ stdout, status: error ? 1 : 0 });
        const isMissing = error.code === "ENOENT" && existsSync(root);
        const cause = isMissing ? "git is not on PATH" : stderr.toString().trim() || error.message;
        reject(new RemoraError("git_failed", `Cannot list the files of ${root}: ${cause}`));
      },
    );
    git.stdin?.on("error", () => {}).end(input);
  });
}

/** The one line that a quick question about refs gives, or "" for no. It blocks for a few milliseconds. */
export function askGitNow(root: string, env: NodeJS.ProcessEnv, args: string[]): string {
  return spawnSync("git", args, { cwd: root, env, encoding: "utf8" }).stdout?.trim() ?? "";
}

/** The items of an output that `-z` has ended with NULs. */
export function itemsOf({ stdout }: GitOutput): string[] {
  return stdout.toString().split("\0").filter(Boolean);
}
