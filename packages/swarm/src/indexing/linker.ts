import { basename } from "node:path";
import type { Outline } from "../graph/facts.ts";
import { createResolver, type Resolver } from "../graph/resolver.ts";
import type { EdgeRow } from "../store/edge-table.ts";
import type { Store } from "../store/store.ts";
import { type Checkout, readOrNot } from "./checkout.ts";

/** Of outline JSON. Past it the caches start again, so that memory does not grow with the repository. */
const MAX_CACHED_CHARACTERS = 6_000_000;

interface Resolved {
  id: number;
  path: string;
  rows: EdgeRow[];
  lookups: string[];
}

/** Turns files' stored references into stored edges. It caches, so it must `forget` after each commit. */
export class Linker {
  readonly #store: Store;
  readonly #checkout: Checkout;
  readonly #outlines = new Map<string, Outline | undefined>();
  readonly #ids = new Map<string, string | undefined>();
  #resolved: Resolved | undefined;
  #cachedCharacters = 0;
  #resolver: Resolver | undefined;

  constructor(store: Store, checkout: Checkout) {
    this.#store = store;
    this.#checkout = checkout;
  }

  /**
   * Does half a file's work, since all of a large one's would hold up requests: it resolves the next file that needs
   * it, or stores the one just resolved. After storing, it gives the edges that the file no longer has.
   */
  step(): { path: string; lost: EdgeRow[] } | "resolved" | "done" {
    const { edges } = this.#store;
    if (this.#resolved) {
      const { id, path, rows, lookups } = this.#resolved;
      this.#resolved = undefined;
      return { path, lost: edges.replace(id, edges.inFile(id), rows, lookups) };
    }
    const file = edges.nextUnlinked();
    if (!file) return "done";
    this.#resolved = this.#resolve(file);
    return "resolved";
  }

  #resolve({ id, path }: { id: number; path: string }): Resolved {
    if (this.#cachedCharacters > MAX_CACHED_CHARACTERS) this.forget();
    this.#resolver ??= this.#createResolver();
    const { files, agents } = this.#store;
    const references = files.references(path);
    const found = references ? this.#resolver.resolve(path, JSON.parse(references)) : { edges: [], lookups: [] };
    const ids = found.edges.length > 0 ? agents.idsIn(id) : [];
    const rows = found.edges.flatMap(({ from, toPath, toName, kind, certain, line, written, calls }) => {
      const [fromId, toId] = [ids[from], this.#idOf(toPath, toName)];
      if (!fromId || !toId) return [];
      return { fromId, toId, kind, certain: Number(certain), line, written, calls: JSON.stringify(calls) };
    });
    return { id, path, rows, lookups: found.lookups };
  }

  forget(): void {
    this.#outlines.clear();
    this.#ids.clear();
    this.#resolved = undefined;
    this.#cachedCharacters = 0;
    this.#resolver = undefined;
  }

  #idOf(path: string, qualifiedName: string): string | undefined {
    const key = `${path}\0${qualifiedName}`;
    if (!this.#ids.has(key)) this.#ids.set(key, this.#store.agents.idAt(path, qualifiedName));
    return this.#ids.get(key);
  }

  #createResolver(): Resolver {
    const { files } = this.#store;
    return createResolver({
      rootName: basename(this.#checkout.root),
      paths: () => files.paths(),
      filesIn: (folder) => files.inFolder(folder),
      readFile: (path) => readOrNot(this.#checkout.absolute(path)),
      outline: (path) => {
        if (!this.#outlines.has(path)) {
          const json = files.outline(path);
          this.#cachedCharacters += json?.length ?? path.length;
          this.#outlines.set(path, json && JSON.parse(json));
        }
        return this.#outlines.get(path);
      },
    });
  }
}
