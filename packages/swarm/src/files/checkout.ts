import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import { RemoraError } from "@remora/protocol";
import { askGitNow, type GitOutput, itemsOf, runGit } from "./git.ts";
import { isSamePath, Spellings } from "./spellings.ts";

/** Other people's code, which is left out even where nothing ignores it. */
const DEPENDENCY_FOLDERS = ["node_modules", "site-packages", "dist-packages", ".venv", "__pycache__", ".jj", ".git"];
const EXCLUDES = DEPENDENCY_FOLDERS.map((name) => `--exclude=${name}/`);
const MAX_PATHS_IN_COMMAND = 200;
const OPERATION_FILES = ["rebase-merge", "rebase-apply", "MERGE_HEAD"];
/** In a reftable repository these are no files. */
const OPERATION_REFS = ["CHERRY_PICK_HEAD", "REVERT_HEAD"];

export interface CheckoutOptions {
  /** Outside git, an empty repository is made here, so that git itself applies the ignore rules there too. */
  scratch?: string;
  /** Whether to read the index that `GIT_INDEX_FILE` names. In a pre-commit hook, that holds what is being committed. */
  keepsIndexFile?: boolean | undefined;
}

/** The project's folder as git sees it. Paths are relative to the root. */
export class Checkout {
  readonly root: string;
  readonly gitDir: string | undefined;
  /** The git directory that all of the repository's worktrees share. */
  readonly commonDir: string | undefined;
  readonly #env: NodeJS.ProcessEnv;
  readonly #standIn: string | undefined;
  readonly #spellings = new Spellings();

  constructor(root: string, env: NodeJS.ProcessEnv, { scratch, keepsIndexFile }: CheckoutOptions = {}) {
    if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RemoraError("no_such_folder", `${root} is not a folder.`);
    }
    this.root = realpathSync.native(root);
    const entry = join(this.root, ".git");
    const dir = resolve(this.root, readOrNot(entry)?.match(/^gitdir: (.+)/)?.[1] ?? entry);
    this.gitDir = existsSync(join(dir, "HEAD")) ? dir : undefined;
    this.commonDir = this.gitDir && realPath(resolve(dir, readOrNot(join(dir, "commondir"))?.trim() ?? "."));
    this.#standIn = scratch && join(scratch, "empty.git");
    // A host started from a git hook must not inherit that hook's repository.
    const inherited = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|\w+_PATHSPECS)$/;
    this.#env = Object.fromEntries(Object.entries(env).filter(([name]) => !inherited.test(name)));
    const indexFile =
      keepsIndexFile && env.GIT_INDEX_FILE ? realPath(resolve(this.root, env.GIT_INDEX_FILE)) : undefined;
    if (this.gitDir && indexFile?.startsWith(realPath(this.gitDir))) this.#env.GIT_INDEX_FILE = indexFile;
  }

  absolute(path: string): string {
    return join(this.root, path);
  }

  has(path: string): boolean {
    return existsSync(this.absolute(path));
  }

  /** `given` may be absolute, and may lead out of the root. */
  isFile(given: string): boolean {
    const absolute = resolve(this.root, given);
    return existsSync(absolute) && statSync(absolute).isFile();
  }

  /** The one name of a file, which need not exist: symlinks resolved, and refused if it leads out of the root. */
  canonical(given: string): string {
    if (given.includes("\0") || given.length > 4096) {
      throw new RemoraError("bad_path", "A path cannot hold a NUL character, or more than 4096 characters.");
    }
    const path = this.canonicalIfInside(given);
    if (path !== undefined) return path;
    throw new RemoraError("outside_root", `${given} is outside the project, which is ${this.root}.`);
  }

  canonicalIfInside(given: string): string | undefined {
    const path = relative(this.root, realPath(resolve(this.root, given)));
    return path === ".." || path.startsWith("../") || isAbsolute(path) ? undefined : this.nameInGit(path);
  }

  /** The same path, unless git last listed that file in another case or Unicode form. */
  nameInGit(path: string): string {
    return this.#spellings.inGit(path, (listed) => realPath(this.absolute(listed)) === realPath(this.absolute(path)));
  }

  /** Every file that git tracks or would offer to. Other repositories and worktrees inside this one are left out. */
  async files(): Promise<string[]> {
    const listing = await this.#list("--cached", "--others");
    this.#spellings.learn(listing);
    return listing;
  }

  untracked(): Promise<string[]> {
    return this.#list("--others");
  }

  async ignoredFolders(): Promise<Set<string>> {
    const args = ["ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-standard", ...EXCLUDES];
    return new Set(
      itemsOf(await this.git(args))
        .filter((path) => path.endsWith("/"))
        .map((path) => path.slice(0, -1)),
    );
  }

  /** Those of `paths` that `files` would leave out, with the reason. */
  async excluded(paths: string[]): Promise<Map<string, string>> {
    const reasons = new Map<string, string>();
    for (const path of paths) {
      const foreign = this.#foreignFolderOf(path);
      if (foreign) reasons.set(path, `it is inside ${foreign}, which is not this project's own code`);
    }
    const rest = paths.filter((path) => !reasons.has(path));
    // The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
    const input = rest.map((path) => `./${path}\0`).join("");
    for (const path of rest.length > 0 ? itemsOf(await this.git(["check-ignore", "-z", "--stdin"], input)) : []) {
      reasons.set(path.slice(2), "git ignores it");
    }
    return reasons;
  }

  isForeignFolder(folder: string): boolean {
    return DEPENDENCY_FOLDERS.includes(basename(folder)) || existsSync(join(this.root, folder, ".git"));
  }

  /** The branch, or the commit when there is none. Null outside git, and under Jujutsu, which moves it all the time. */
  head(): string | null {
    if (!this.gitDir || existsSync(join(this.root, ".jj"))) return null;
    const branch = this.#askNow("symbolic-ref", "--quiet", "HEAD");
    return branch ? `ref: ${branch}` : this.#askNow("rev-parse", "--quiet", "--verify", "HEAD") || null;
  }

  /** Starts no git, so it may be asked at every tool call. A worktree that was deleted by hand still counts. */
  hasOtherWorktrees(): boolean {
    return this.commonDir !== undefined && existsSync(join(this.commonDir, "worktrees"));
  }

  /** Whether a rebase, a merge or the like has stopped halfway. */
  isMidOperation(): boolean {
    const has = (name: string): boolean => this.gitDir !== undefined && existsSync(join(this.gitDir, name));
    if (OPERATION_FILES.some(has)) return true;
    // This is asked at every save, so git is started only while it holds a message for a commit.
    return has("MERGE_MSG") && OPERATION_REFS.some((ref) => this.#askNow("rev-parse", "--quiet", "--verify", ref));
  }

  /** Those of `paths` that are just as they are in HEAD, or as absent. */
  async committed(paths: string[]): Promise<Set<string>> {
    if (!this.gitDir || paths.length === 0) return new Set();
    const chosen = paths.length > MAX_PATHS_IN_COMMAND ? [] : paths;
    const args = [
      "--literal-pathspecs",
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--untracked-files=all",
      "--",
      ...chosen,
    ];
    const changed = new Set(itemsOf(await this.git(args)).map((item) => item.slice("XY ".length)));
    return new Set(paths.filter((path) => !changed.has(path)));
  }

  /** Whether git is writing the work tree right now. */
  isLocked(): boolean {
    return this.gitDir !== undefined && existsSync(join(this.gitDir, "index.lock"));
  }

  git(args: string[], input = ""): Promise<GitOutput> {
    if (!this.gitDir && this.#standIn && !existsSync(join(this.#standIn, "HEAD"))) {
      for (const name of ["objects", "refs"]) mkdirSync(join(this.#standIn, name), { recursive: true });
      writeFileSync(join(this.#standIn, "HEAD"), "ref: refs/heads/main\n");
    }
    const place = [`--git-dir=${this.gitDir ?? this.#standIn}`, `--work-tree=${this.root}`];
    return runGit(this.root, this.#env, [...place, ...args], input);
  }

  #askNow(...args: string[]): string {
    return askGitNow(this.root, this.#env, [`--git-dir=${this.gitDir}`, ...args]);
  }

  #foreignFolderOf(path: string): string | undefined {
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
      const absolute = this.absolute(folder);
      if (this.isForeignFolder(folder) || !isSamePath(realPath(absolute), absolute)) return folder;
    }
    return undefined;
  }

  async #list(...which: string[]): Promise<string[]> {
    const listed = itemsOf(await this.git(["ls-files", "-z", ...which, "--exclude-standard", ...EXCLUDES]));
    return [...new Set(listed)].filter((path) => !path.endsWith("/") && !isDependency(path));
  }
}

export function readOrNot(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

export function isDependency(path: string): boolean {
  return path.split("/").some((part) => DEPENDENCY_FOLDERS.includes(part));
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}
