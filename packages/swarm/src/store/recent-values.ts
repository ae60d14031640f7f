/** A value, and how much of `maxSize` it takes. */
export interface Sized<Value> {
  value: Value;
  size: number;
}

/**
 * What was lately read from the database and parsed. A save asks for the same files several times, and the next save asks
 * for them again. The values are shared, so nobody may change them.
 */
export class RecentValues<Value> {
  /** The least recently used comes first. */
  readonly #entries = new Map<string, Sized<Value> & { version: string }>();
  #size = 0;

  constructor(private readonly maxSize: number) {}

  /** Calls `read` unless it has the value of this very version. With no version there is no value. */
  get(key: string, version: string | undefined, read: () => Sized<Value> | undefined): Sized<Value> | undefined {
    const known = this.#entries.get(key);
    this.drop(key);
    if (version === undefined) return undefined;
    const entry = known?.version === version ? known : read();
    if (!entry) return undefined;
    this.#entries.set(key, { ...entry, version });
    this.#size += entry.size;
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= this.maxSize) break;
      this.drop(oldest);
    }
    return entry;
  }

  clear(): void {
    this.#entries.clear();
    this.#size = 0;
  }

  drop(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
