import { type FSWatcher, lstatSync, watch } from "node:fs";
import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import { errorCode } from "@remora/protocol";
import { systemTraits } from "@remora/protocol/internal";
import type { Checkout } from "./checkout.ts";

const QUIET_MS = 50;
/** Changes that never pause, or a lock that git left behind, hold things up no longer than this. */
const MAX_DELAY_MS = 5000;
const POLL_MS = 5000;
const WATCH_LIMIT = "The system's limit on watched folders is reached";
const RAISE_LIMIT = " On Linux, raise fs.inotify.max_user_watches and max_user_instances.";
const FOLDERS_AT_ONCE = 32;
/** The system drops events silently when its queue is full, so a burst this large is checked by a scan. */
const MAX_NAMED_CHANGES = 300;

export interface WatcherHooks {
  /** Whether a change to this file matters. */
  follows(path: string): boolean;
  /** Files that may have changed, or "all" when only a scan can tell. */
  onChange(paths: string[] | "all"): void;
  notice(message: string): void;
  /** Resolves when more urgent work is done. */
  giveWay(): Promise<void>;
}

/**
 * Watches the folders that git does not ignore. On Linux each has its own watch, since Node's recursive one would take in
 * node_modules. Where watches share a stream, one watch takes in the whole tree, and what is ignored is dropped here.
 */
export class Watcher {
  readonly #checkout: Checkout;
  readonly #hooks: WatcherHooks;
  /** The project's folders, each with its own watch if it has one. */
  readonly #folders = new Map<string, FSWatcher | undefined>();
  readonly #isRecursive = systemTraits().sharesWatches;
  #gitWatcher: FSWatcher | undefined;
  #ignored = new Set<string>();
  #changed: Set<string> | "all" = new Set();
  #wasMidOperation: boolean;
  #gitHeardAt = Number.NEGATIVE_INFINITY;
  #waitingSince: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #poll: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(checkout: Checkout, hooks: WatcherHooks) {
    this.#checkout = checkout;
    this.#hooks = hooks;
    this.#wasMidOperation = checkout.isMidOperation();
  }

  /** Whether it is certain that git has not written any file that has yet to be handed on. */
  get isGitQuiet(): boolean {
    return this.#gitWatcher !== undefined && !this.#poll && Date.now() - this.#gitHeardAt > MAX_DELAY_MS;
  }

  /** Brings the watches in line with the folders that there are now. */
  async refresh(): Promise<void> {
    this.#ignored = await this.#checkout.ignoredFolders();
    if (this.#checkout.gitDir) this.#gitWatcher ??= this.#watch(this.#checkout.gitDir, () => this.#onGitEvent());
    const folders = [""];
    for (let next = 0; next < folders.length && !this.#poll && !this.#isClosed; ) {
      await this.#hooks.giveWay();
      const some = folders.slice(next, next + FOLDERS_AT_ONCE);
      next += some.length;
      for (const inner of await Promise.all(some.map((folder) => this.#enter(folder)))) folders.push(...inner);
    }
    const seen = new Set(folders);
    this.#unwatch((folder) => !seen.has(folder));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    clearInterval(this.#poll);
    this.#gitWatcher?.close();
    this.#unwatch(() => true);
  }

  /** Watches a folder, and gives the project's folders inside it. */
  async #enter(folder: string): Promise<string[]> {
    const absolute = this.#checkout.absolute(folder);
    const needsWatch = !this.#isRecursive || folder === "";
    const onName = (name: string): void => this.#onEvent(posix.join(folder, name));
    const watcher =
      this.#folders.get(folder) ?? (needsWatch ? this.#watch(absolute, onName, this.#isRecursive) : undefined);
    if (watcher || !needsWatch) this.#folders.set(folder, watcher);
    const entries = await readdir(absolute, { withFileTypes: true }).catch(() => []);
    const inner = entries.filter((entry) => entry.isDirectory()).map(({ name }) => posix.join(folder, name));
    return inner.filter((path) => this.#isOwn(path));
  }

  #isOwn(folder: string): boolean {
    return !this.#ignored.has(folder) && !this.#checkout.isForeignFolder(folder);
  }

  #watch(absolute: string, onName: (name: string) => void, recursive = false): FSWatcher | undefined {
    if (this.#isClosed || this.#poll) return undefined;
    try {
      const watcher = watch(absolute, { persistent: false, recursive }, (_, name) =>
        name ? onName(name) : this.#add("all"),
      );
      return watcher.on("error", (error) =>
        this.#pollInstead(`Watching failed (${errorCode(error) ?? error.message})`),
      );
    } catch (error) {
      if (errorCode(error) === "ENOSPC" || errorCode(error) === "EMFILE") this.#pollInstead(WATCH_LIMIT, RAISE_LIMIT);
      return undefined;
    }
  }

  #pollInstead(cause: string, advice = ""): void {
    if (this.#poll) return;
    this.#poll = setInterval(() => this.#add("all"), POLL_MS).unref();
    // Other programs need the watches more than a half-watched project does.
    this.#unwatch(() => true);
    this.#hooks.notice(`${cause}, so changes made outside the editor are looked for every 5 s.${advice}`);
  }

  #unwatch(matches: (folder: string) => boolean): void {
    for (const [folder, watcher] of this.#folders) {
      if (!matches(folder)) continue;
      watcher?.close();
      this.#folders.delete(folder);
    }
  }

  #onEvent(path: string): void {
    // An event below an ignored folder, or below a new one, whose own event starts a scan.
    if (this.#isRecursive && path.includes("/") && !this.#folders.has(posix.dirname(path))) return;
    if (this.#folders.has(path)) {
      // A folder of the same name may be another folder by now.
      this.#unwatch((folder) => folder === path || folder.startsWith(`${path}/`));
      this.#add("all");
    } else if (posix.basename(path) === ".gitignore" || (this.#isFolder(path) && this.#isOwn(path))) {
      this.#add("all");
    } else if (this.#hooks.follows(path)) {
      this.#add(this.#checkout.nameInGit(path));
    }
  }

  #onGitEvent(): void {
    this.#gitHeardAt = Date.now();
    const isMidOperation = this.#checkout.isMidOperation();
    if (this.#wasMidOperation && !isMidOperation) this.#add("all");
    this.#wasMidOperation = isMidOperation;
  }

  #isFolder(path: string): boolean {
    try {
      return lstatSync(this.#checkout.absolute(path)).isDirectory();
    } catch {
      return false;
    }
  }

  #add(path: string): void {
    if (this.#changed !== "all") {
      this.#changed = path === "all" || this.#changed.size >= MAX_NAMED_CHANGES ? "all" : this.#changed.add(path);
    }
    this.#waitingSince ??= Date.now();
    if (!this.#timer) this.#timer = setTimeout(() => this.#flush(), QUIET_MS).unref();
    else if (!this.#isOverdue()) this.#timer.refresh();
  }

  #isOverdue(): boolean {
    return Date.now() - (this.#waitingSince ?? 0) > MAX_DELAY_MS;
  }

  /** A checkout is taken as a whole, so that callers which changed with their callee get no mail. */
  #flush(): void {
    if (this.#checkout.isLocked() && !this.#isOverdue()) {
      this.#timer?.refresh();
      return;
    }
    const changed = this.#changed;
    this.#changed = new Set();
    this.#waitingSince = undefined;
    this.#timer = undefined;
    this.#wasMidOperation ||= this.#checkout.isMidOperation();
    this.#hooks.onChange(changed === "all" ? changed : [...changed]);
  }
}
