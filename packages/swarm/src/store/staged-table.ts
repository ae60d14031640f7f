import type { Database } from "./database.ts";

export interface StagedFile {
  path: string;
  /** The path of the file that is to replace it. Empty for a file that is to be removed. */
  draft: string;
  /** Of the bytes that it replaces. Empty for a new file. */
  hash: string;
}

/** The drafts that lie beside their targets during an accept, so that the next start can deal with them after a crash. */
export class StagedTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(files: StagedFile[]): void {
    this.#db.transaction(() => {
      for (const { path, draft, hash } of files)
        this.#db.run("INSERT OR REPLACE INTO staged VALUES (?, ?, ?, 0)", path, draft, hash);
    });
  }

  all(): (StagedFile & { committed: number })[] {
    return this.#db.all("SELECT * FROM staged");
  }

  /** Makes the drafts final, in one transaction with whatever `alongside` stores. */
  commit(alongside: () => void): void {
    this.#db.durably(() => {
      this.#db.run("UPDATE staged SET committed = 1");
      alongside();
    });
  }

  clear(): void {
    this.#db.run("DELETE FROM staged");
  }
}
