import type { Search } from "../analysis/identity/anchor.ts";
import { groupBy } from "../analysis/identity/likeness.ts";
import type { Move } from "../analysis/identity/plan-moves.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { parseSelector } from "../analysis/model/selector.ts";
import type { Database } from "./database.ts";
import { RecentValues } from "./recent-values.ts";

interface AgentRow extends Omit<CodeAgent, "shape" | "isTest"> {
  /** JSON. */
  shape: string | null;
  isTest: number;
}

const SELECT = "SELECT agents.*, files.path FROM agents JOIN files ON files.id = agents.fileId";
const PLAIN_COLUMNS = `id position parentId name qualifiedName type startLine endLine nameLine startColumn endColumn
  ownHash bodyHash size sketch signature born orphaned`.split(/\s+/);
const FILE_AS_JSON = `SELECT json_group_array(json_object(${PLAIN_COLUMNS.map((name) => `'${name}', ${name}`)},
  'shape', json(shape), 'isTest', json(iif(isTest, 'true', 'false')), 'path', ''))
  FROM agents WHERE fileId = (SELECT id FROM files WHERE path = ?)`;
const IS_MOVER = "(born > 0 OR orphaned IS NOT NULL)";
const SEARCHED = "lower(files.path || '::' || qualifiedName)";

/** Enough for a saved file and its callers. */
const RECENT_AGENTS = 4000;

export class AgentTable {
  readonly #db: Database;
  /** By path. Every write to a live agent drops its file, or all of them. */
  readonly #recent = new RecentValues<CodeAgent[]>(RECENT_AGENTS);

  constructor(db: Database) {
    this.#db = db;
  }

  /** Also finds an agent by an id that it had for a while. */
  get(id: string): CodeAgent | undefined {
    return (
      this.#select(`${SELECT} WHERE agents.id = ?`, id)[0] ??
      this.#select(`${SELECT} WHERE agents.id = (SELECT agentId FROM aliases WHERE alias = ?)`, id)[0]
    );
  }

  /** Orphans included. */
  everIn(path: string): CodeAgent[] {
    const orphans = this.#inFile(`${FILE_AS_JSON} AND orphaned IS NOT NULL`, path);
    return [...this.liveIn(path), ...orphans].sort((a, b) => a.position - b.position);
  }

  /** The agents are shared with other callers, so nobody may change them. */
  liveIn(path: string): CodeAgent[] {
    const recent = this.#recent.get(path, String(this.#db.rollbacks), () => {
      const value = this.#inFile(`${FILE_AS_JSON} AND orphaned IS NULL`, path);
      return { value, size: value.length + 1 };
    });
    return [...(recent?.value ?? [])];
  }

  /** As one JSON text, which takes half the time of a row for each. Every caller's file is read so after a save. */
  #inFile(sql: string, path: string): CodeAgent[] {
    const agents: CodeAgent[] = JSON.parse(this.#db.value<string>(sql, path) ?? "[]");
    for (const agent of agents) agent.path = path;
    return agents.sort((a, b) => a.position - b.position);
  }

  /** The ids of a file's agents, by position. */
  idsIn(fileId: number): string[] {
    return this.#db.column("SELECT id FROM agents WHERE fileId = ? AND orphaned IS NULL ORDER BY position", fileId);
  }

  /** By id, the shapes of a file's functions as JSON. */
  shapesIn(path: string): [id: string, shape: string][] {
    const sql =
      "SELECT id, shape FROM agents WHERE fileId = (SELECT id FROM files WHERE path = ?) AND shape IS NOT NULL AND orphaned IS NULL";
    return this.#db.all<{ id: string; shape: string }>(sql, path).map(({ id, shape }) => [id, shape]);
  }

  idAt(path: string, qualifiedName: string): string | undefined {
    return this.#db.value(
      "SELECT id FROM agents WHERE fileId = (SELECT id FROM files WHERE path = ?) AND qualifiedName = ? AND orphaned IS NULL",
      path,
      qualifiedName,
    );
  }

  /** The live agent whose `selectorOf` is this. */
  at(selector: string): CodeAgent | undefined {
    const { path, name = "" } = parseSelector(selector);
    return this.get(this.idAt(path, name) ?? "");
  }

  /** Finds the orphans, and agents born after the first index, with one's body or name. It remembers what it has read. */
  moverSearch(): (agent: CodeAgent) => CodeAgent[] {
    const found = new Map<string | number, CodeAgent[]>();
    const having = (column: "bodyHash" | "name", value: string | number): CodeAgent[] => {
      const rows = found.get(value) ?? this.#select(`${SELECT} WHERE ${column} = ? AND ${IS_MOVER} LIMIT 50`, value);
      found.set(value, rows);
      return rows;
    };
    return ({ bodyHash, name }) => [
      ...new Map([...having("bodyHash", bodyHash), ...having("name", name)].map((row) => [row.id, row])).values(),
    ];
  }

  /** The live agents that a search for a shared note's construct asks for. It reads the whole table. */
  matching({ names, bodies, files }: Search): CodeAgent[] {
    const among = "IN (SELECT value FROM json_each(?))";
    return this.#select(
      `${SELECT} WHERE orphaned IS NULL AND (name ${among} OR bodyHash ${among} OR (? AND type = 'file'))`,
      JSON.stringify(names),
      JSON.stringify(bodies),
      Number(files),
    );
  }

  /** Agents whose selector holds every word: those with the words in their name first, and imports last. */
  find(query: string, page: { unread: boolean; limit: number; offset: number }): { rows: CodeAgent[]; total: number } {
    // SQLite folds the case of ASCII only, so the words go in as they were typed.
    const typed = query.split(/\s+/).filter(Boolean).slice(0, 8);
    const where = [
      "orphaned IS NULL",
      ...typed.map(() => `instr(${SEARCHED}, lower(?))`),
      ...(page.unread ? ["agents.id IN (SELECT agentId FROM inbox WHERE read = 0)"] : []),
    ].join(" AND ");
    const last = typed.at(-1) ?? "";
    const missesInName = ["0.0", ...typed.map(() => "(instr(lower(qualifiedName), lower(?)) = 0)")].join(" + ");
    const rows = this.#select(
      `${SELECT} WHERE ${where} ORDER BY type = 'import', ${missesInName}, lower(?) NOT IN (lower(name), lower(qualifiedName)),
       instr(lower(name), lower(?)) != 1, isTest, files.path, position LIMIT +? OFFSET ?`,
      ...[...typed, ...typed, last, typed[0] ?? "", page.limit, page.offset],
    );
    if (page.offset === 0 && rows.length < page.limit) return { rows, total: rows.length };
    const count = `SELECT count(*) FROM agents JOIN files ON files.id = agents.fileId WHERE ${where}`;
    return { rows, total: this.#db.value<number>(count, ...typed) ?? 0 };
  }

  put(fileId: number, row: CodeAgent): void {
    this.#recent.drop(row.path);
    this.#db.run(
      "INSERT OR REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
      row.id,
      fileId,
      row.position,
      row.parentId,
      row.name,
      row.qualifiedName,
      row.type,
      row.startLine,
      row.endLine,
      row.nameLine,
      row.startColumn,
      row.endColumn,
      row.ownHash,
      row.bodyHash,
      row.size,
      row.sketch,
      row.signature,
      row.shape && JSON.stringify(row.shape),
      Number(row.isTest),
      row.born,
    );
  }

  orphan({ id, path }: CodeAgent, time: number): void {
    this.#recent.drop(path);
    this.#db.run("UPDATE agents SET orphaned = ? WHERE id = ?", time, id);
  }

  /** Gives each newcomer's place, and all that it has gathered, to the orphan that it turned out to be. */
  merge(moves: Move[]): void {
    if (moves.length > 0) this.#recent.clear();
    for (const move of moves) this.#merge(move);
    // Once for each file, since no index leads from a parent to its children.
    for (const [path, some] of groupBy(moves, ({ newcomer }) => newcomer.path)) {
      this.#db.run(
        `UPDATE agents SET parentId = (SELECT agentId FROM aliases WHERE alias = parentId)
         WHERE fileId = (SELECT id FROM files WHERE path = ?) AND parentId IN (SELECT value FROM json_each(?))`,
        path,
        JSON.stringify(some.map(({ newcomer }) => newcomer.id)),
      );
    }
  }

  #merge({ orphan, newcomer }: Move): void {
    const [to, from] = [orphan.id, newcomer.id];
    const fileId = this.#db.value<number>("SELECT fileId FROM agents WHERE id = ?", from);
    this.#db.run("DELETE FROM agents WHERE id = ?", to);
    this.#db.run("UPDATE agents SET id = ?, born = ? WHERE id = ?", to, orphan.born, from);
    this.#db.run("UPDATE OR REPLACE edges SET fromId = ? WHERE fileId = ? AND fromId = ?", to, fileId, from);
    this.#db.run("UPDATE OR REPLACE edges SET toId = ? WHERE toId = ?", to, from);
    this.#db.run("UPDATE OR REPLACE suspects SET userId = ? WHERE userId = ?", to, from);
    this.#db.run("UPDATE OR IGNORE suspects SET targetId = ? WHERE targetId = ?", to, from);
    this.#db.run(
      "UPDATE inbox SET topic = ? WHERE topic = ? AND agentId IN (SELECT userId FROM suspects WHERE targetId = ?)",
      to,
      from,
      to,
    );
    // An inbox has one message for each topic. The newcomer's speaks of the code as it is.
    this.#db.run(
      "DELETE FROM inbox WHERE agentId = ? AND topic IN (SELECT topic FROM inbox WHERE agentId = ?)",
      to,
      from,
    );
    for (const table of ["inbox", "chats", "activity", "acquaintances", "aliases"]) {
      this.#db.run(`UPDATE OR REPLACE ${table} SET agentId = ? WHERE agentId = ?`, to, from);
    }
    this.addAlias(from, to);
  }

  addAlias(alias: string, id: string): void {
    this.#db.run("INSERT OR REPLACE INTO aliases VALUES (?, ?)", alias, id);
  }

  aliasesOf(id: string): string[] {
    return this.#db.column("SELECT alias FROM aliases WHERE agentId = ?", id);
  }

  #select(sql: string, ...params: unknown[]): CodeAgent[] {
    return this.#db
      .all<AgentRow>(sql, ...params)
      .map((row) => ({ ...row, shape: row.shape === null ? null : JSON.parse(row.shape), isTest: row.isTest === 1 }));
  }
}
