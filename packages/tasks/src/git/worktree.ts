import { copyFileSync, existsSync, mkdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join, normalize, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RemoraError } from "@remora/protocol";
import type { TaskRecord } from "../task.ts";
import { Git } from "./git.ts";

const UNTRACKED = ["ls-files", "--others", "--exclude-standard", "-z"];

/** A task's worktree. Its work is whatever git does not ignore, apart from what was copied and by-products. */
export class Worktree {
  readonly git: Git;
  readonly #task: TaskRecord;

  constructor(task: TaskRecord, env: NodeJS.ProcessEnv) {
    this.git = new Git(task.worktree, env);
    this.#task = task;
  }

  /** Half of a checkout, which a crash may leave, counts as none. */
  get exists(): boolean {
    return this.#task.stage !== "new" && existsSync(this.#task.worktree);
  }

  async create(): Promise<void> {
    const { root, worktree, branch } = this.#task;
    const checkout = new Git(root, this.git.env);
    mkdirSync(dirname(worktree), { recursive: true, mode: 0o700 });
    // Git fails when it reads the half-written record of a worktree that another task is adding.
    for (let attempt = 1; ; attempt++) {
      rmSync(worktree, { recursive: true, force: true });
      try {
        return void (await checkout.run(["worktree", "add", "--quiet", "--force", "--force", worktree, branch]));
      } catch (error) {
        if (attempt === 3) throw error;
        await sleep(100 * attempt);
      }
    }
  }

  /** Runs `work`, and records the untracked files that it adds as by-products. */
  async recordingByProducts<T>(work: () => Promise<T>): Promise<T> {
    const list = (): Promise<string[]> => this.git.paths([...UNTRACKED, "--directory", "--no-empty-directory"]);
    const before = new Set([...(await list()), ...this.#task.by_products]);
    try {
      return await work();
    } finally {
      this.#task.by_products.push(...(await list()).filter((path) => !before.has(path)));
    }
  }

  /** Notes that the agent wrote this file, in case it is or lies in a by-product. */
  claim(path: string): void {
    const { by_products, claimed } = this.#task;
    if (isWithin(normalize(path), places(by_products)) && !claimed.includes(normalize(path)))
      claimed.push(normalize(path));
  }

  /** The id of a tree that holds the work as it is now. The worktree's own index stays as it is. */
  async snapshot(): Promise<string> {
    const gitFolder = resolve(this.#task.worktree, await this.git.run(["rev-parse", "--git-dir"]));
    const index = join(gitFolder, "index");
    const scratch = join(gitFolder, `index-snapshot-${process.pid}`);
    try {
      // Git trusts an entry's cached times only when they are older than its index file.
      const { atime, mtime } = statSync(index);
      copyFileSync(index, scratch);
      utimesSync(scratch, atime, new Date(mtime.getTime() - 1));
      const git = this.git.with({ GIT_INDEX_FILE: scratch });
      await this.#stage(git);
      return await git.run(["write-tree"]);
    } finally {
      rmSync(scratch, { force: true });
    }
  }

  /** Stages the work, and says whether there is anything to commit. */
  async stage(): Promise<boolean> {
    const { branch, worktree } = this.#task;
    if ((await this.git.currentBranch()) !== branch) {
      throw new RemoraError("wrong_branch", `${worktree} is no longer on ${branch}. Switch back there, and resume.`);
    }
    await this.#stage(this.git);
    const isMerging = (await this.git.commitOf("MERGE_HEAD")) !== undefined;
    return isMerging || (await this.git.ask(["diff", "--cached", "--quiet"])) === undefined;
  }

  /** Changed and untracked files that no commit holds. */
  async uncommitted(): Promise<string[]> {
    const changed = await this.git.paths(["diff", "--name-only", "-z", "HEAD", "--"]);
    const staged = await this.git.paths(["diff", "--name-only", "-z", "--cached"]);
    return [...new Set([...changed, ...staged, ...(await this.#newFiles(this.git))])];
  }

  async #stage(git: Git): Promise<void> {
    await git.run(["add", "--update"]);
    const added = await this.#newFiles(git);
    if (added.length > 0)
      await git.run(["update-index", "--add", "--remove", "-z", "--stdin"], `${added.join("\0")}\0`);
  }

  async #newFiles(git: Git): Promise<string[]> {
    const { copied, by_products, claimed } = this.#task;
    const [secret, generated] = [places(copied), places(by_products)];
    const paths = await git.paths(UNTRACKED);
    return paths.filter((path) => !isWithin(path, secret) && (!isWithin(path, generated) || claimed.includes(path)));
  }
}

function places(paths: string[]): Set<string> {
  return new Set(paths.map((path) => path.replace(/\/$/, "")));
}

function isWithin(path: string, known: Set<string>): boolean {
  for (let place = path; place !== dirname(place); place = dirname(place)) if (known.has(place)) return true;
  return false;
}
