import type { FileFacts } from "../analysis/impact/snapshot.ts";
import type { Database } from "./database.ts";

/** `edited`: by someone else. `rewritten`: by its own accepted proposal. */
export type AgentChange = "appeared" | "returned" | "vanished" | "edited" | "rewritten";

/** What commits have left to do. It is stored, so that a crash cannot lose a move or a message. */
export class PendingTable {
  /** Rises with each text that is superseded, so that a reader can tell that the index has moved under it. */
  supersessions = 0;
  readonly #db: Database;
  /** A save reads back at once what it has superseded, and need not parse that. */
  #latest: { json: string | null; facts: FileFacts | undefined } | undefined;

  constructor(db: Database) {
    this.#db = db;
  }

  note(change: AgentChange, agentId: string): void {
    this.#db.run("INSERT OR IGNORE INTO unsettled VALUES (?, ?)", change, agentId);
  }

  list(change: AgentChange): string[] {
    return this.#db.column("SELECT agentId FROM unsettled WHERE change = ?", change);
  }

  /** Forgets that these agents have changed so, and gives those that had. */
  take(change: AgentChange, ids: string[]): string[] {
    const sql =
      "DELETE FROM unsettled WHERE change = ? AND agentId IN (SELECT value FROM json_each(?)) RETURNING agentId";
    return ids.length === 0 ? [] : this.#db.column(sql, change, JSON.stringify(ids));
  }

  /** Keeps a file as it was, until what its change broke has been found. An older version that still waits stays. */
  supersede(path: string, facts: FileFacts | undefined): void {
    this.supersessions++;
    const json = facts ? JSON.stringify(facts) : null;
    this.#db.run("INSERT OR IGNORE INTO superseded VALUES (?, ?)", path, json);
    this.#latest = { json, facts };
  }

  superseded(limit: number): { path: string; facts: FileFacts | undefined }[] {
    return this.#db
      .all<{ path: string; facts: string | null }>("SELECT * FROM superseded ORDER BY path LIMIT +?", limit)
      .map(({ path, facts }) => ({
        path,
        facts: facts === this.#latest?.json ? this.#latest.facts : (JSON.parse(facts ?? "null") ?? undefined),
      }));
  }

  dropSuperseded(paths: string[]): void {
    this.#latest = undefined;
    for (const path of paths) this.#db.run("DELETE FROM superseded WHERE path = ?", path);
  }
}
