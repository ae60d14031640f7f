import { closeSync, constants, type FSWatcher, fstatSync, openSync, readSync, watch } from "node:fs";
import { basename, dirname } from "node:path";

const TAIL_BYTES = 64 * 1024;

/** Watches a file that may not exist yet, may be replaced, or may stay open while it grows. */
export class HintWatch {
  readonly path: string;
  readonly #onChange: () => void;
  readonly #watchers = new Map<string, FSWatcher>();

  constructor(path: string, onChange: () => void) {
    this.path = path;
    this.#onChange = onChange;
  }

  /** The end of the file, or "" if it cannot be read. Watching starts here, as soon as there is something to watch. */
  read(): string {
    this.#watch(dirname(this.path));
    // On macOS, a folder's watcher hears nothing of a file until it is closed.
    if (process.platform === "darwin") this.#watch(this.path);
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
  }

  #watch(path: string): void {
    if (this.#watchers.has(path)) return;
    try {
      const watcher = watch(path, { persistent: false }, (_, name) => name === basename(this.path) && this.#onChange());
      this.#watchers.set(
        path,
        watcher.on("error", () => this.#watchers.delete(path)),
      );
    } catch {
      // It is only a hint. The next read tries again.
    }
  }
}
