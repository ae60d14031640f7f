import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RemoraError } from "@remora/protocol";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";
import { ByProducts, isCache } from "./by-products.ts";
import { Git } from "./git.ts";
import { changedFiles, type LooseFile, looseFiles } from "./loose-files.ts";

/** Every loose file is one of these, or a cache. */
interface Sorted {
  /** New files that the next commit takes. */
  added: LooseFile[];
  /** Work that no commit takes: ignored, copied and then changed, or in another repository. */
  strays: LooseFile[];
  byProducts: LooseFile[];
}

/** A task's worktree. Its work is whatever differs from its commit, apart from by-products and caches. */
export class Worktree {
  readonly git: Git;
  readonly #checkout: Git;
  readonly #task: TaskRecord;
  readonly #byProducts: ByProducts;

  /** Without a `store`, what is known of its by-products ends with this object. */
  constructor(task: TaskRecord, env: NodeJS.ProcessEnv, store: TaskStore | undefined) {
    // If its `.git` is lost, git must not take a repository around it for this one.
    this.git = new Git(task.worktree, { ...env, GIT_CEILING_DIRECTORIES: dirname(task.worktree) });
    this.#checkout = new Git(task.root, env);
    this.#task = task;
    this.#byProducts = new ByProducts(task.worktree, store?.path(task.id, "by-products.json"));
  }

  /** Half of a checkout, which a crash may leave, counts as none. */
  get exists(): boolean {
    return this.#task.stage !== "new" && existsSync(this.#task.worktree);
  }

  /** Checks out a branch or a commit. It returns what the post-checkout hook said, if that failed. */
  async create(revision: string): Promise<string | undefined> {
    const { worktree } = this.#task;
    const add = ["worktree", "add", "--quiet", "--force", "--force", worktree, revision];
    mkdirSync(dirname(worktree), { recursive: true, mode: 0o700 });
    // Git fails when it reads the half-written record of a worktree that another task is adding.
    for (let attempt = 1; ; attempt++) {
      rmSync(worktree, { recursive: true, force: true });
      const { exitCode, stderr } = await this.#checkout.attempt(add);
      // Git removes a worktree that it could not finish, so one that is there has only its hook against it.
      if (existsSync(join(worktree, ".git"))) {
        this.#byProducts.clear();
        await this.addByProducts(await looseFiles(this.git));
        return exitCode === 0 ? undefined : stderr || `exit status ${exitCode}`;
      }
      if (attempt === 3) throw new RemoraError("git_failed", `git could not make ${worktree}: ${stderr}`);
      await sleep(100 * attempt);
    }
  }

  /** Deletes it whatever it holds. */
  async remove(): Promise<void> {
    rmSync(this.#task.worktree, { recursive: true, force: true });
    // This drops git's record of that one worktree, where `prune` would drop those of the user's too.
    await this.#checkout.attempt(["worktree", "remove", "--force", "--force", this.#task.worktree]);
  }

  /** Git on its record of the worktree, whose HEAD, index and submodules outlast the folder. */
  async gitRecord(): Promise<Git | undefined> {
    if (this.exists) return this.git;
    const { root, worktree } = this.#task;
    const place = await this.#checkout.run(["rev-parse", "--git-path", `worktrees/${basename(worktree)}`]);
    return existsSync(resolve(root, place, "HEAD")) ? this.#checkout.inGitFolder(resolve(root, place)) : undefined;
  }

  /** Another folder that has the task's branch checked out, as after `git worktree move`. */
  async otherFolder(): Promise<string | undefined> {
    const { branch, worktree } = this.#task;
    const folder = await this.#checkout.folderOf(branch);
    if (!folder || !existsSync(folder)) return undefined;
    return existsSync(worktree) && realpathSync(folder) === realpathSync(worktree) ? undefined : folder;
  }

  /** Runs `work`, and records the files that it adds as by-products. What was work before stays work. */
  async recordingByProducts<T>(work: () => Promise<T>): Promise<T> {
    const { added, strays } = await this.sorted();
    const theirs = new Set([...added, ...strays].map(({ path }) => path));
    // A tracked file that `work` takes out of the index is loose afterwards, but no by-product.
    for (const path of await changedFiles(this.git)) theirs.add(path);
    try {
      return await work();
    } finally {
      await this.addByProducts((await looseFiles(this.git)).filter(({ path }) => !theirs.has(path)));
    }
  }

  async addByProducts(files: LooseFile[]): Promise<void> {
    await this.#byProducts.add(files);
    this.#byProducts.save();
  }

  async sorted(): Promise<Sorted> {
    const files = await looseFiles(this.git);
    if (!this.#byProducts.isStored) await this.#adoptListedByProducts(files);
    const copied = places(this.#task.copied);
    const sorted: Sorted = { added: [], strays: [], byProducts: [] };
    for (const file of files) {
      const isMade = await this.#byProducts.includes(file.path);
      if (isMade === "yes") sorted.byProducts.push(file);
      else if (isMade === "no" && file.isAddable && !isWithin(file.path, copied)) sorted.added.push(file);
      else if (!isCache(this.#task.worktree, file.path)) sorted.strays.push(file);
    }
    return sorted;
  }

  /** The id of a tree that holds what a commit would take now. The worktree's own index stays as it is. */
  snapshot(): Promise<string> {
    return this.git.withScratchIndex((git) => this.#stage(git));
  }

  /** Stages that tree. */
  stage(): Promise<string> {
    return this.#stage(this.git);
  }

  /** Takes back what a check or a hook has changed in the files of `tree`. */
  async restore(tree: string): Promise<void> {
    const diff = ["diff-tree", "-r", "--name-only", "-z", "--diff-filter=a", tree, await this.snapshot()];
    const paths = await this.git.run(diff);
    const restore = ["restore", `--source=${tree}`, "--pathspec-from-file=-", "--pathspec-file-nul"];
    if (paths)
      await this.git.configured({ "core.hooksPath": "/dev/null" }).run(["--literal-pathspecs", ...restore], paths);
  }

  /** Deletes the by-products at paths that `commit` tracks, which git would refuse to overwrite. */
  async makeWayFor(commit: string): Promise<void> {
    const tracked = new Set(await this.git.paths(["ls-tree", "-r", "--name-only", "-z", commit]));
    for (const { path } of (await this.sorted()).byProducts)
      if (tracked.has(path)) rmSync(join(this.#task.worktree, path));
  }

  /** Changed and new files that a commit would take. */
  async uncommitted(): Promise<string[]> {
    const { added } = await this.sorted();
    return [...new Set([...(await changedFiles(this.git)), ...added.map(({ path }) => path)])];
  }

  async #stage(git: Git): Promise<string> {
    const added = (await this.sorted()).added.map(({ path }) => `${path}\0`).join("");
    await git.run(["add", "--update"]);
    if (added) await git.run(["update-index", "--add", "--remove", "-z", "--stdin"], added);
    return git.run(["write-tree"]);
  }

  /** Release 0.1.0 recorded where by-products lie, but not what they held. */
  async #adoptListedByProducts(files: LooseFile[]): Promise<void> {
    const { by_products, claimed } = this.#task;
    const listed = places(by_products);
    const inside = files.filter(({ path }) => isWithin(path, listed) && !claimed.includes(path));
    await this.#byProducts.add(inside, { doubtful: true });
    this.#byProducts.save();
  }
}

/** The task as if it lived in its scratch worktree, which never holds work. */
export function scratchOf(task: TaskRecord): TaskRecord {
  return { ...task, worktree: `${task.worktree}.scratch`, by_products: [] };
}

function places(paths: string[]): Set<string> {
  return new Set(paths.map((path) => path.replace(/\/$/, "")));
}

function isWithin(path: string, known: Set<string>): boolean {
  for (let place = path; place !== dirname(place); place = dirname(place)) if (known.has(place)) return true;
  return false;
}
