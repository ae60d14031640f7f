import type { Edge } from "../analysis/resolve/edges.ts";
import { GAVE_UP_KEY } from "../analysis/resolve/lookups.ts";
import type { Database } from "./database.ts";

export interface EdgeRow extends Pick<Edge, "kind" | "line" | "written"> {
  fromId: string;
  toId: string;
  certain: number;
  /** JSON. */
  calls: string;
}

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
    const sql = `SELECT fileId FROM lookups WHERE key BETWEEN @key AND @last UNION SELECT id FROM files WHERE path = @key`;
    const ids = [...paths, GAVE_UP_KEY].flatMap((key) =>
      this.#db.column<number>(sql, { key, last: `${key}\u{10ffff}` }),
    );
    return [...new Set([...ids, ...this.unlinked().map(({ id }) => id)])];
  }

  /** Tests come last. Import statements are left out: they lead to the callers, but call nothing. So is recursion. */
  callers(id: string, limit: number, offset = 0): Neighbour[] {
    return this.#db.all(
      `SELECT ${NEIGHBOUR}, line FROM edges JOIN agents ON agents.id = fromId JOIN files ON files.id = agents.fileId
       WHERE toId = @id AND fromId != @id AND orphaned IS NULL AND (type != 'import' OR @imports)
       ORDER BY isTest, certain DESC, files.path, line LIMIT +@limit OFFSET @offset`,
      { id, limit, offset, imports: this.#isFile(id) },
    );
  }

  countCallers(id: string): number {
    const sql = `SELECT count(*) FROM edges JOIN agents ON agents.id = fromId
                 WHERE toId = @id AND fromId != @id AND orphaned IS NULL AND (type != 'import' OR @imports)`;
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
    for (const key of keys) {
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

  /** Writes only what differs from the file's stored edges. */
  replace(fileId: number, edges: EdgeRow[], lookups: string[]): void {
    const stored = this.#db.all<EdgeRow>("SELECT * FROM edges WHERE fileId = ?", fileId);
    const gone = new Map(stored.map((edge) => [edge.fromId + edge.toId, edge]));
    for (const { fromId, toId, kind, certain, line, written, calls } of edges) {
      const old = gone.size > 0 ? gone.get(fromId + toId) : undefined;
      if (old) gone.delete(fromId + toId);
      if (
        old?.line === line &&
        old.calls === calls &&
        old.kind === kind &&
        old.certain === certain &&
        old.written === written
      ) {
        continue;
      }
      const sql = "INSERT OR REPLACE INTO edges VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
      this.#db.run(sql, fileId, fromId, toId, kind, certain, line, written, calls);
    }
    for (const { fromId, toId } of gone.values()) {
      this.#db.run("DELETE FROM edges WHERE fileId = ? AND fromId = ? AND toId = ?", fileId, fromId, toId);
    }
    const stale = new Set(this.#db.column<string>("SELECT key FROM lookups WHERE fileId = ?", fileId));
    for (const key of new Set(lookups)) {
      if (!stale.delete(key)) this.#db.run("INSERT INTO lookups VALUES (?, ?)", key, fileId);
    }
    for (const key of stale) this.#db.run("DELETE FROM lookups WHERE fileId = ? AND key = ?", fileId, key);
    this.#db.run("UPDATE files SET linked = 1 WHERE id = ?", fileId);
  }

  #isFile(id: string): number {
    return this.#db.value<number>("SELECT type = 'file' FROM agents WHERE id = ?", id) ?? 0;
  }
}
