import { systemTraits } from "@remora/protocol/internal";

/** Whether two paths name one file on this system. */
export function isSamePath(one: string, other: string): boolean {
  return one === other || (systemTraits().foldsNames && fold(one) === fold(other));
}

/**
 * Where a disk ignores case and Unicode form, git goes on listing a file by the name that it knows, while the editor and
 * the watcher use the disk's. The index knows a file by git's name alone, since that is also its name in every revision.
 */
export class Spellings {
  readonly #folds = systemTraits().foldsNames;
  #listed = new Set<string>();
  #byFolded = new Map<string, string>();

  learn(listing: string[]): void {
    if (!this.#folds) return;
    this.#listed = new Set(listing);
    this.#byFolded = new Map(listing.map((path) => [fold(path), path]));
  }

  /** A volume may tell cases apart after all, so `isSameFile` has the last word. */
  inGit(path: string, isSameFile: (listed: string) => boolean): string {
    const listed = this.#folds && !this.#listed.has(path) ? this.#byFolded.get(fold(path)) : undefined;
    return listed !== undefined && isSameFile(listed) ? listed : path;
  }
}

function fold(path: string): string {
  return path.normalize().toLowerCase();
}
