import type Sqlite from "better-sqlite3";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import { connect } from "./connect.ts";

/** More than a page can hold. After this many unreadable rows on end, the rest of the table is taken as lost. */
const MAX_UNREADABLE_ROWS = 2000;

export type UncheckedRow = Record<string, unknown>;

/** A set-aside database, read for whatever its damage has spared. Reading never throws, and changes nothing. */
export class DamagedDatabase {
  readonly #sqlite: Sqlite.Database;

  constructor(path: string) {
    this.#sqlite = connect(path, { readonly: true }).unsafeMode();
    // Without this, SQLite reads nothing from a file that is shorter than its header says.
    this.#attempt(() => this.#sqlite.pragma("writable_schema = ON"));
  }

  /** The rows on both sides of a bad page. None, if there is no such table. */
  rows(table: "chats" | "inbox" | "notes"): UncheckedRow[] {
    const sql = `SELECT * FROM ${table} NOT INDEXED WHERE seq >= ? ORDER BY seq`;
    const statement = this.#attempt(() => this.#sqlite.prepare<[number], UncheckedRow>(sql));
    const rows: UncheckedRow[] = [];
    for (let next = 0, misses = 0; statement && misses < MAX_UNREADABLE_ROWS; next++, misses++) {
      try {
        for (const row of statement.iterate(next)) {
          const after = Number(row.seq) + 1;
          if (after <= next || !Number.isSafeInteger(after)) continue;
          rows.push(row);
          [next, misses] = [after, 0];
        }
        break;
      } catch {
        // Try from the next row on.
      }
    }
    return rows;
  }

  selectorOf(agentId: unknown): string | undefined {
    const sql = "SELECT path, qualifiedName FROM agents JOIN files ON files.id = fileId WHERE agents.id = ?";
    const agent = this.#attempt(() => this.#sqlite.prepare<[unknown], CodeAgent>(sql).get(agentId));
    return agent && selectorOf(agent);
  }

  /** The message that an inbox row points at, with its `created_at`. */
  message(seq: unknown): UncheckedRow | undefined {
    const sql = "SELECT json_set(body, '$.created_at', time) FROM events WHERE seq = ?";
    return this.#attempt(() => JSON.parse(String(this.#sqlite.prepare(sql).pluck().get(seq))));
  }

  close(): void {
    this.#sqlite.close();
  }

  #attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch {
      return undefined;
    }
  }
}
