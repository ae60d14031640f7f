// The latest search for clashes from each of a repository's worktrees. They share it, so one hears what another found.
import { existsSync } from "node:fs";
import type { Clash } from "@remora/protocol/internal";
import type { Database } from "./database.ts";
import { CLASHES_MIGRATIONS } from "./migrations.ts";
import { openDatabase } from "./open.ts";

export interface Look {
  root: string;
  /** When the search that found `clashes` began, in milliseconds. Zero until one has ended. */
  time: number;
  /** No other search begins from this worktree until then. */
  restsUntil: number;
  clashes: Clash[];
}

export class ClashLooks {
  readonly #path: string;
  #open: Database | undefined;

  /** Nothing is created until a look is written. */
  constructor(path: string) {
    this.#path = path;
  }

  all(): Look[] {
    if (!existsSync(this.#path)) return [];
    return this.#db.column<string>("SELECT json FROM looks").map((json) => JSON.parse(json));
  }

  /** Also forgets the worktrees that are gone. */
  put(look: Look): void {
    this.#db.run("INSERT OR REPLACE INTO looks VALUES (?, ?)", look.root, JSON.stringify(look));
    for (const root of this.#db.column<string>("SELECT root FROM looks"))
      if (!existsSync(root)) this.#db.run("DELETE FROM looks WHERE root = ?", root);
  }

  close(): void {
    this.#open?.close();
    this.#open = undefined;
  }

  get #db(): Database {
    // It is pruned with the sessions beside it, also while a host holds it open.
    if (!existsSync(this.#path)) this.close();
    this.#open ??= openDatabase(this.#path, { migrations: CLASHES_MIGRATIONS, notice: () => {} });
    return this.#open;
  }
}
