import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import { execa } from "execa";

interface GitOutcome {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Git in one folder. */
export class Git {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;

  constructor(cwd: string, env: NodeJS.ProcessEnv) {
    this.cwd = cwd;
    this.env = env;
  }

  /** Its output. A failure throws, with git's own words. */
  async run(args: string[], input?: string | Uint8Array): Promise<string> {
    const { exitCode, stdout, stderr } = await this.attempt(args, input);
    const command = args.find((word) => !word.startsWith("-"));
    if (exitCode !== 0)
      throw new RemoraError("git_failed", `git ${command} failed in ${this.cwd}: ${stderr || stdout}`);
    return stdout;
  }

  /** Its output, or nothing when it fails. */
  async ask(args: string[]): Promise<string | undefined> {
    const { exitCode, stdout } = await this.attempt(args);
    return exitCode === 0 ? stdout : undefined;
  }

  /** Its output exactly. */
  async bytes(args: string[]): Promise<Buffer> {
    const { cwd, env } = this;
    const result = await execa("git", args, {
      cwd,
      env,
      extendEnv: false,
      reject: false,
      encoding: "buffer",
      stripFinalNewline: false,
    });
    if (result.failed)
      throw new RemoraError("git_failed", `${result.shortMessage}\n${Buffer.from(result.stderr ?? [])}`);
    return Buffer.from(result.stdout);
  }

  /** The paths that a command prints with `-z`. */
  async paths(args: string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").filter(Boolean);
  }

  async attempt(args: string[], input: string | Uint8Array = "", { detached = false } = {}): Promise<GitOutcome> {
    if (!existsSync(this.cwd)) {
      throw new RemoraError(
        "no_such_folder",
        `${this.cwd} is gone. If the project has moved, run this in its new place.`,
      );
    }
    const { cwd, env } = this;
    const result = await execa("git", args, { cwd, env, extendEnv: false, reject: false, input, detached });
    if (result.exitCode === undefined || result.isMaxBuffer) {
      throw new RemoraError("git_failed", `Tasks need git, which did not run: ${result.shortMessage}`);
    }
    return { exitCode: result.exitCode, stdout: result.stdout, stderr: result.stderr };
  }

  /** The same folder, with more variables. */
  with(env: NodeJS.ProcessEnv): Git {
    return new Git(this.cwd, { ...this.env, ...env });
  }

  /** The same folder, with settings that outrank git's files. */
  configured(settings: Record<string, string>): Git {
    let count = Number(this.env.GIT_CONFIG_COUNT ?? 0);
    const env: NodeJS.ProcessEnv = {};
    for (const [key, value] of Object.entries(settings)) {
      env[`GIT_CONFIG_KEY_${count}`] = key;
      env[`GIT_CONFIG_VALUE_${count++}`] = value;
    }
    return this.with({ ...env, GIT_CONFIG_COUNT: String(count) });
  }

  gitFolder(): Promise<string> {
    return this.run(["rev-parse", "--absolute-git-dir"]);
  }

  /** Git for the refs and the index in a git folder whose checkout may be gone. */
  inGitFolder(folder: string): Git {
    return new Git(folder, { ...this.env, GIT_DIR: folder, GIT_WORK_TREE: folder });
  }

  /** Runs `work` on a copy of the index. */
  async withScratchIndex<T>(work: (git: Git) => Promise<T>): Promise<T> {
    const index = join(await this.gitFolder(), "index");
    const scratch = `${index}-scratch-${randomUUID()}`;
    try {
      // Git trusts an entry's cached times only when they are older than its index file.
      const { atime, mtime } = statSync(index);
      copyFileSync(index, scratch);
      utimesSync(scratch, atime, new Date(mtime.getTime() - 1));
      return await work(this.with({ GIT_INDEX_FILE: scratch }));
    } finally {
      rmSync(scratch, { force: true });
    }
  }

  /** Whether a commit is here, and in the history of `refs`, which are given as `git rev-list` takes them. */
  async reaches(commit: string, refs: string[]): Promise<boolean> {
    return (await this.ask(["rev-list", "--max-count=1", `${commit}^{commit}`, "--not", ...refs, "--"])) === "";
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  }

  async currentBranch(): Promise<string | undefined> {
    return (await this.ask(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "");
  }

  /** Where a branch is checked out. */
  async folderOf(branch: string): Promise<string | undefined> {
    const lines = await this.run(["for-each-ref", "--format=%(refname) %(worktreepath)", `refs/heads/${branch}`]);
    const prefix = `refs/heads/${branch} `;
    const line = lines.split("\n").find((candidate) => candidate.startsWith(prefix));
    return line?.slice(prefix.length) || undefined;
  }

  /** Variables that let git commit for a user who has told it no name. */
  async identity(): Promise<NodeJS.ProcessEnv> {
    if (await this.ask(["var", "GIT_COMMITTER_IDENT"])) return {};
    const [name, email] = ["Remora", "remora@localhost"];
    return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  }
}

/** Inside a git hook these point at the user's checkout, and would turn every command on it. */
export function withoutGitLocation(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const location = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !location.test(name)));
}
