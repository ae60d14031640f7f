import { closeSync, constants, type FSWatcher, fstatSync, openSync, readSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { systemTraits } from "@remora/protocol/internal";

const TAIL_BYTES = 64 * 1024;

/** Watches a file that may not exist yet, may be replaced, or may stay open while it grows. */
export class HintWatch {
  readonly path: string;
  readonly #onChange: () => void;
  readonly #onRewatch: () => void;
  readonly #watchers = new Map<string, FSWatcher>();

  /** `onRewatch` is called whenever a watch has been opened or closed. */
  constructor(path: string, onChange: () => void, onRewatch: () => void) {
    this.#onRewatch = onRewatch;
    this.path = path;
    this.#onChange = onChange;
  }

  /** The end of the file, or "" if it cannot be read. Watching starts here, as soon as there is something to watch. */
  read(): string {
    this.#watch(dirname(this.path));
    if (systemTraits().sharesWatches) this.#watch(this.path);
    let file: number | undefined;
    try {
      file = openSync(this.path, constants.O_RDONLY | constants.O_NONBLOCK);
      const { size } = fstatSync(file);
      const buffer = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
      return buffer.toString("utf8", 0, readSync(file, buffer, 0, buffer.length, size - buffer.length));
    } catch {
      return "";
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#onRewatch();
  }

  #watch(path: string): void {
    if (this.#watchers.has(path)) return;
    try {
      const watcher = watch(path, { persistent: false }, (_, name) => name === basename(this.path) && this.#onChange());
      this.#watchers.set(
        path,
        watcher.on("error", () => this.#watchers.delete(path)),
      );
      this.#onRewatch();
    } catch {
      // It is only a hint. The next read tries again.
    }
  }
}
