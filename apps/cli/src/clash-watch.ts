import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { promisify } from "node:util";
import { errorMessage } from "@remora/protocol";
import { type Clash, type ClashReport, describeClash } from "@remora/protocol/internal";
import { REMORA_SCRIPT } from "./apps.ts";

const MIN_PAUSE_MS = 5000;
/** The pause after a comparison is this many times as long as it took, so a large repository does not tie up a core. */
const PAUSE_FACTOR = 20;

/** A repository's clashes, for a live view. They are found in another process, so that the view never waits. */
export class ClashWatch {
  /** Undefined until the first comparison has ended. */
  report: ClashReport | undefined;
  readonly #closed = new AbortController();
  #isComparing = false;
  #dueAt = 0;

  /** Starts a comparison of the worktrees of `root`'s repository, if one is due. */
  poll(root: string): void {
    if (this.#isComparing || Date.now() < this.#dueAt) return;
    const start = Date.now();
    this.#isComparing = true;
    this.#dueAt = Number.POSITIVE_INFINITY;
    void this.#compare(root)
      .catch((error): ClashReport => ({ clashes: [], unchecked: [{ path: root, reason: errorMessage(error) }] }))
      .then((report) => {
        this.report = report;
        this.#isComparing = false;
        const pause = Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (Date.now() - start));
        this.#dueAt = Math.min(this.#dueAt, Date.now() + pause);
      });
  }

  /** Makes the next comparison due, since the work is known to have changed. */
  expire(): void {
    this.#dueAt = 0;
  }

  close(): void {
    this.#closed.abort();
  }

  async #compare(cwd: string): Promise<ClashReport> {
    const options = { cwd, signal: this.#closed.signal, maxBuffer: Number.POSITIVE_INFINITY };
    const { stdout: listing } = await promisify(execFile)("git", ["worktree", "list", "--porcelain"], options);
    if (!listing.includes("\nworktree ")) return { clashes: [], unchecked: [] };
    const { stdout } = await promisify(execFile)(process.execPath, [REMORA_SCRIPT, "clashes", "--json"], options);
    return JSON.parse(stdout);
  }
}

/** The clashes that concern the worktree in `folder`. */
export function clashesIn(report: ClashReport | undefined, folder: string): Clash[] {
  const root = existsSync(folder) ? realpathSync.native(folder) : folder;
  return report?.clashes.filter(({ a_root, b_root }) => a_root === root || b_root === root) ?? [];
}

/** Those clashes in words. */
export function describeClashesIn(report: ClashReport | undefined, folder: string): string[] {
  return clashesIn(report, folder).map(describeClash);
}

/** What a comparison could not see, in words. */
export function describeUnchecked(report: ClashReport | undefined): string[] {
  return report?.unchecked.map(({ path, reason }) => `Not checked for clashes: ${path}: ${reason}`) ?? [];
}
