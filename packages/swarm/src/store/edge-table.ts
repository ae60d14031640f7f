import type { EdgeKind } from "../analysis/model/facts.ts";
import { GAVE_UP_KEY } from "../analysis/resolve/lookups.ts";
import type { Database } from "./database.ts";

/** A list, since a first index sends every one from a worker as JSON. Only an import keeps what is `written`. */
export type EdgeRow = [fromId: string, toId: string, kind: EdgeKind, certain: number, line: number, written: string];

/** The agent at the other end of an edge. */
export interface Neighbour {
  id: string;
  path: string;
  qualifiedName: string;
  signature: string;
  isTest: number;
  certain: number;
  line: number;
}

const NEIGHBOUR = "agents.id, files.path, qualifiedName, signature, isTest, certain";
const FILE_OF = "(SELECT fileId FROM agents WHERE id = @id)";
const IS_FUNCTION = "type IN ('function', 'method')";
/** An `inherit` edge between functions leads from a definition to its prototype, through which other files call it. */
const PROTOTYPES = `SELECT toId FROM edges JOIN agents ON agents.id = toId
  WHERE edges.fileId = ${FILE_OF} AND fromId = @id AND kind = 'inherit' AND ${IS_FUNCTION}`;
const CALLERS = `FROM edges JOIN agents ON agents.id = fromId JOIN files ON files.id = agents.fileId
  WHERE toId IN (SELECT @id UNION ALL ${PROTOTYPES}) AND fromId != @id AND orphaned IS NULL
  AND (type != 'import' OR @imports) AND NOT (kind = 'inherit' AND ${IS_FUNCTION})`;

/** The reference graph, and which files must be linked again when something changes. */
export class EdgeTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The files with an edge to one of these agents, and those whose edges are not all known. */
  filesThatMayUse(ids: string[]): string[] {
    return this.#db.column(
      `SELECT path FROM files WHERE id IN (SELECT fileId FROM edges WHERE toId IN (SELECT value FROM json_each(?))
       UNION SELECT fileId FROM lookups WHERE key = ?)`,
      JSON.stringify(ids),
      GAVE_UP_KEY,
    );
  }

  /** The ids of these files, of those that looked into them in any way, and of those whose edges are not all known. */
  filesThatConsulted(paths: string[]): number[] {
    const sql = `SELECT fileId FROM lookups WHERE key BETWEEN @key AND @last UNION SELECT id FROM files WHERE path = @key
      UNION SELECT fileId FROM lookups WHERE key IN (SELECT barrel FROM barrel_lookups WHERE key BETWEEN @key AND @last)`;
    const ids = [...paths, GAVE_UP_KEY].flatMap((key) =>
      this.#db.column<number>(sql, { key, last: `${key}\u{10ffff}` }),
    );
    return [...new Set([...ids, ...this.unlinked().map(({ id }) => id)])];
  }

  /** Tests come last. Import statements are left out: they lead to the callers, but call nothing. So is recursion. */
  callers(id: string, limit: number, offset = 0): Neighbour[] {
    return this.#db.all(
      `SELECT ${NEIGHBOUR}, line ${CALLERS} GROUP BY fromId
       ORDER BY isTest, certain DESC, files.path, line LIMIT +@limit OFFSET @offset`,
      { id, limit, offset, imports: this.#isFile(id) },
    );
  }

  countCallers(id: string): number {
    const sql = `SELECT count(DISTINCT fromId) ${CALLERS}`;
    return this.#db.value<number>(sql, { id, imports: this.#isFile(id) }) ?? 0;
  }

  callees(id: string, limit: number): Neighbour[] {
    return this.#db.all(
      `SELECT ${NEIGHBOUR}, nameLine AS line FROM edges JOIN agents ON agents.id = toId JOIN files ON files.id = agents.fileId
       WHERE edges.fileId = ${FILE_OF} AND fromId = @id AND toId != @id AND orphaned IS NULL ORDER BY edges.line LIMIT +@limit`,
      { id, limit },
    );
  }

  /** False until the first file is linked, while there is nothing to invalidate. */
  exist(): boolean {
    return this.#db.value("SELECT 1 FROM lookups LIMIT 1") !== undefined;
  }

  /** The files whose edges are out of date. */
  unlinked(): { id: number; path: string }[] {
    return this.#db.all("SELECT id, path FROM files WHERE linked = 0");
  }

  /** Marks every file whose edges depended on one of these keys. */
  invalidate(keys: string[]): void {
    const barrels = keys.flatMap((key) =>
      this.#db.column<string>("SELECT barrel FROM barrel_lookups WHERE key = ?", key),
    );
    for (const key of new Set([...keys, ...barrels])) {
      this.#db.run(
        "UPDATE files SET linked = 0 WHERE id IN (SELECT fileId FROM lookups WHERE key = ?) AND linked",
        key,
      );
    }
  }

  /** Marks every file that refers to this agent. */
  invalidateCallers(id: string): void {
    this.#db.run("UPDATE files SET linked = 0 WHERE id IN (SELECT fileId FROM edges WHERE toId = ?) AND linked", id);
  }

  /** Writes only what differs from the file's stored edges. `edges` is a JSON list of `EdgeRow`s, and `lookups` one of keys. */
  replace(fileId: number, edges: string, lookups: string): void {
    const [params, rows] = [{ fileId, edges }, "FROM jsonb_each(@edges)"];
    if (this.#db.value("SELECT 1 FROM edges WHERE fileId = ?", fileId)) {
      const kept = `SELECT (value ->> 0) || ' ' || (value ->> 1) ${rows}`;
      this.#db.run(`DELETE FROM edges WHERE fileId = @fileId AND fromId || ' ' || toId NOT IN (${kept})`, params);
    }
    this.#db.run(
      `INSERT INTO edges SELECT @fileId, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5 ${rows}
       WHERE true ON CONFLICT DO UPDATE
       SET (kind, certain, line, written) = (excluded.kind, excluded.certain, excluded.line, excluded.written)
       WHERE (kind, certain, line, written) != (excluded.kind, excluded.certain, excluded.line, excluded.written)`,
      params,
    );
    const keys = { fileId, keys: lookups };
    this.#db.run(
      "DELETE FROM lookups WHERE fileId = @fileId AND key NOT IN (SELECT value FROM json_each(@keys))",
      keys,
    );
    this.#db.run("INSERT OR IGNORE INTO lookups SELECT value, @fileId FROM json_each(@keys)", keys);
    this.#db.run("UPDATE files SET linked = 1 WHERE id = ?", fileId);
  }

  /** Stores the keys that a barrel's own key stands for. */
  replaceBarrel(barrel: string, lookups: string[]): void {
    const [params, keys] = [{ barrel, lookups: JSON.stringify(lookups) }, "FROM json_each(@lookups)"];
    this.#db.run(`DELETE FROM barrel_lookups WHERE barrel = @barrel AND key NOT IN (SELECT value ${keys})`, params);
    this.#db.run(`INSERT OR IGNORE INTO barrel_lookups SELECT value, @barrel ${keys}`, params);
  }

  #isFile(id: string): number {
    return this.#db.value<number>("SELECT type = 'file' FROM agents WHERE id = ?", id) ?? 0;
  }
}
