/** Enough for a saved file, its callers and what they import. */
const MAX_CHARACTERS = 1_500_000;

/**
 * Parses stored JSON, or gives the value that the same text gave lately. A save asks for the same files several times, and
 * the next save asks for them again. The values are shared, so nobody may change them.
 */
export class RecentJson<Value> {
  /** The least recently used comes first. */
  readonly #entries = new Map<string, { json: string; value: Value }>();
  #characters = 0;

  parse(key: string, json: string | undefined): Value | undefined {
    const known = this.#entries.get(key);
    this.#drop(key);
    if (json === undefined) return undefined;
    const entry = known?.json === json ? known : { json, value: JSON.parse(json) };
    this.#entries.set(key, entry);
    this.#characters += json.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#characters <= MAX_CHARACTERS) break;
      this.#drop(oldest);
    }
    return entry.value;
  }

  #drop(key: string): void {
    this.#characters -= this.#entries.get(key)?.json.length ?? 0;
    this.#entries.delete(key);
  }
}
