import { existsSync } from "node:fs";
import { type AgentState, type Note, RemoraError } from "@remora/protocol";
import { nextVersions, versionsOf } from "@remora/protocol/internal";
import { parserVersionOf } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { parseSelector, selectorOf } from "../analysis/model/selector.ts";
import type { AgentTable } from "./agent-table.ts";
import type { Database } from "./database.ts";
import { randomId } from "./ids.ts";
import { openForReading } from "./open.ts";

const COLUMNS = "id, agent_id, selector, text, author, updated_at, code";

export type Owner = Pick<CodeAgent, "id" | "path" | "qualifiedName"> & Partial<Pick<CodeAgent, "bodyHash">>;
export type StoredNote = Omit<Note, "stale" | "shared" | "file"> & { code: string | null };
type Content = AgentState["notes"][number];

/**
 * The repository's private notes, which all its worktrees share. Worktrees give different ids to code that each met by
 * itself, and so does a rebuilt index, so a note whose id is unknown here belongs to the agent at its selector.
 * If another worktree has renamed that agent, it is the one at a former selector.
 */
export class Notes {
  readonly #db: Database;
  readonly #agents: AgentTable;
  readonly #now: () => number;
  readonly #onChange: (agentId: string) => void;

  constructor(db: Database, agents: AgentTable, now: () => number, onChange: (agentId: string) => void) {
    this.#db = db;
    this.#agents = agents;
    this.#now = now;
    this.#onChange = onChange;
  }

  of(agent: Owner): Note[] {
    const ids = [agent.id, ...this.#agents.aliasesOf(agent.id)];
    const selector = selectorOf(agent);
    const candidates = this.#db.all<StoredNote>(
      `SELECT ${COLUMNS} FROM notes WHERE agent_id IN (SELECT value FROM json_each(?)) OR selector = ?
       OR id IN (SELECT note_id FROM former_selectors WHERE selector = ?) ORDER BY seq`,
      JSON.stringify(ids),
      selector,
      selector,
    );
    return candidates
      .filter((note) => ids.includes(note.agent_id) || this.#adopt(note, agent))
      .map((note) => placed(note, agent));
  }

  get(id: string): { note: Note; owner: CodeAgent | undefined } {
    const note = this.#db.get<StoredNote>(`SELECT ${COLUMNS} FROM notes WHERE id = ?`, id);
    if (!note) throw unknownNote(id);
    const owner = this.#ownerOf(note);
    return { note: placed(note, owner), owner };
  }

  /** Every note, with its agent in this checkout if it has one. */
  all(): { note: Note; owner: CodeAgent | undefined }[] {
    return this.#db.all<StoredNote>(`SELECT ${COLUMNS} FROM notes ORDER BY selector, seq`).map((note) => {
      const owner = this.#ownerOf(note);
      return { note: placed(note, owner), owner };
    });
  }

  /** The ids that notes were written on, in any worktree. */
  agentIds(): string[] {
    return this.#db.column("SELECT DISTINCT agent_id FROM notes");
  }

  /** The files that have notes, in any worktree. */
  paths(): string[] {
    const sql = "SELECT selector FROM notes UNION SELECT selector FROM former_selectors";
    return this.#db.column<string>(sql).map((selector) => parseSelector(selector).path);
  }

  add(agent: Owner, { text, author, updated_at = this.#now() }: Omit<Content, "updated_at"> & Partial<Content>): Note {
    const note = { text, author, updated_at };
    const [first] = versionsOf(selectorOf(agent), note);
    const isTaken =
      this.of(agent).some((other) => other.updated_at >= updated_at && this.versions(other.id)[0] === first) ||
      this.#db.get("SELECT 1 FROM deleted_notes WHERE versions ->> 0 = ?", first) !== undefined;
    // The same words in the same second are a new note, which must not share the fate of the earlier one.
    return this.insert(agent, isTaken ? { ...note, versions: [randomId("v")] } : note);
  }

  /** Adds a note with the past that it has. */
  insert(agent: Owner, note: Content): Note {
    const sql = `INSERT INTO notes (${COLUMNS}, versions) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING ${COLUMNS}`;
    const [id, selector] = [randomId("n"), selectorOf(agent)];
    const versions = note.versions ? JSON.stringify(note.versions) : null;
    return this.#write(
      id,
      sql,
      id,
      agent.id,
      selector,
      note.text,
      note.author,
      note.updated_at,
      codeOf(agent),
      versions,
    );
  }

  /** The note then speaks of its agent's code as that is now, even if the text is the same. */
  edit(id: string, text: string, owner: Owner | undefined = this.get(id).owner): Note {
    return this.#db.durably(() => {
      if (owner) this.#db.run("UPDATE notes SET code = ? WHERE id = ?", codeOf(owner), id);
      return this.replace(id, { text, updated_at: this.#now(), versions: nextVersions(this.versions(id), text) });
    });
  }

  /** The note then speaks of this code. */
  confirm(id: string, agent: Owner): Note {
    return this.#write(id, `UPDATE notes SET code = ? WHERE id = ? RETURNING ${COLUMNS}`, codeOf(agent), id);
  }

  replace(
    id: string,
    { text, updated_at, versions }: Pick<Note, "text" | "updated_at"> & { versions: string[] },
  ): Note {
    const sql = `UPDATE notes SET text = ?, updated_at = ?, versions = ? WHERE id = ? RETURNING ${COLUMNS}`;
    return this.#write(id, sql, text, updated_at, JSON.stringify(versions), id);
  }

  attach(id: string, agent: Owner): Note {
    const sql = `UPDATE notes SET agent_id = ?, selector = ?, code = ?, versions = ? WHERE id = ? RETURNING ${COLUMNS}`;
    return this.#db.durably(() => {
      this.#db.run("DELETE FROM former_selectors WHERE note_id = ?", id);
      return this.#write(id, sql, agent.id, selectorOf(agent), codeOf(agent), JSON.stringify(this.versions(id)), id);
    });
  }

  /** The text goes, and the versions stay, so that an export can pass the deletion on. */
  delete(id: string, versions?: string[]): void {
    this.#db.durably(() => {
      const past = versions ?? nextVersions(this.versions(id), null);
      const { selector } = this.#write(id, `DELETE FROM notes WHERE id = ? RETURNING ${COLUMNS}`, id);
      this.#db.run("DELETE FROM former_selectors WHERE note_id = ?", id);
      this.recordDeletion(selector, past);
    });
  }

  recordDeletion(selector: string, versions: string[]): void {
    const sql = "INSERT OR IGNORE INTO deleted_notes VALUES (?, ?)";
    this.#db.durably(() => this.#db.run(sql, JSON.stringify(versions), selector));
  }

  deleted(): { selector: string; versions: string[] }[] {
    return this.#db
      .all<{ selector: string; versions: string }>("SELECT selector, versions FROM deleted_notes")
      .map(({ selector, versions }) => ({ selector, versions: JSON.parse(versions) }));
  }

  versions(id: string): string[] {
    const row = this.#db.get<Note & { versions: string | null }>("SELECT * FROM notes WHERE id = ?", id);
    if (!row) throw unknownNote(id);
    return versionsOf(row.selector, { ...row, versions: row.versions ? JSON.parse(row.versions) : undefined });
  }

  /** Keeps selectors true when an agent is renamed or moved, and the former one for the worktrees where it is not. */
  follow(before: Owner, after: Owner): void {
    for (const { id } of this.of(before)) {
      this.#db.transaction(() => {
        this.#db.run("INSERT OR REPLACE INTO former_selectors SELECT id, selector FROM notes WHERE id = ?", id);
        const versions = JSON.stringify(this.versions(id));
        this.#db.run("UPDATE notes SET selector = ?, versions = ? WHERE id = ?", selectorOf(after), versions, id);
      });
    }
  }

  /** A note from before digests were kept, or from another parser's time, speaks of its code as that is now. */
  renewDigests(): void {
    for (const note of this.#db.all<StoredNote>(`SELECT ${COLUMNS} FROM notes`)) {
      const owner = this.#ownerOf(note);
      const code = owner && codeOf(owner);
      if (code && code.split(":")[0] !== note.code?.split(":")[0])
        this.#db.run("UPDATE notes SET code = ? WHERE id = ? AND code IS ?", code, note.id, note.code);
    }
  }

  /** Makes several changes as one, which no other worktree's host comes between. */
  together<T>(work: () => T): T {
    return this.#db.durably(work);
  }

  #adopt(note: StoredNote, agent: Owner): boolean {
    if (this.#agents.get(note.agent_id)) return false;
    const selectors = this.#selectorsOf(note);
    const newer = selectors.slice(0, selectors.indexOf(selectorOf(agent)));
    if (newer.some((selector) => (this.#agents.at(selector) ?? agent).id !== agent.id)) return false;
    if (this.#agents.get(agent.id)) this.#agents.addAlias(note.agent_id, agent.id);
    return true;
  }

  #ownerOf(note: StoredNote): CodeAgent | undefined {
    return this.#agents.get(note.agent_id) ?? this.#selectorsOf(note).flatMap((each) => this.#agents.at(each) ?? [])[0];
  }

  /** Newest first. */
  #selectorsOf({ id, selector }: StoredNote): string[] {
    const sql = "SELECT selector FROM former_selectors WHERE note_id = ? ORDER BY rowid DESC";
    return [selector, ...this.#db.column<string>(sql, id)];
  }

  #write(id: string, sql: string, ...params: unknown[]): Note {
    const stored = this.#db.durably(() => this.#db.get<StoredNote>(sql, ...params));
    if (!stored) throw unknownNote(id);
    const note = placed(stored, this.#ownerOf(stored));
    this.#onChange(note.agent_id);
    return note;
  }
}

/** A note under the id and the selector that its agent has in this checkout. */
function placed({ code, ...note }: StoredNote, owner: Owner | undefined): Note {
  if (!owner) return { ...note, stale: false, shared: false };
  return { ...note, agent_id: owner.id, selector: selectorOf(owner), stale: isStale(code, owner), shared: false };
}

/** Formatting, a rename and a move leave it the same. */
function codeOf({ path, bodyHash }: Omit<Owner, "id">): string | null {
  return bodyHash === undefined ? null : `${parserVersionOf(path)}:${bodyHash}`;
}

/** Digests that two versions of the parser made cannot be compared, so they show no change. */
export function isStale(code: string | null, owner: Omit<Owner, "id">): boolean {
  const now = codeOf(owner);
  return code !== null && now !== null && code !== now && code.split(":")[0] === now.split(":")[0];
}

/**
 * The notes that are or were in these files, each with its selectors, newest first. It needs no index and writes
 * nothing, so it also reads a database of format 1 as that is.
 */
export function readNotesOf(notesPath: string, paths: string[]): (StoredNote & { selectors: string[] })[] {
  if (!existsSync(notesPath)) return [];
  const db = openForReading(notesPath);
  try {
    const isFormat1 = db.value("PRAGMA user_version") === 1;
    const selectors = isFormat1
      ? "json_array()"
      : "(SELECT json_group_array(selector ORDER BY rowid DESC) FROM former_selectors WHERE note_id = id)";
    const columns = isFormat1 ? COLUMNS.replace("code", "NULL AS code") : COLUMNS;
    return db
      .all<StoredNote & { former: string }>(`SELECT ${columns}, ${selectors} AS former FROM notes ORDER BY seq`)
      .map(({ former, ...note }) => ({ ...note, selectors: [note.selector, ...JSON.parse(former)] }))
      .filter((note) => note.selectors.some((selector) => paths.includes(parseSelector(selector).path)));
  } finally {
    db.close();
  }
}

function unknownNote(id: string): RemoraError {
  return new RemoraError("unknown_note", `There is no note ${id}. \`remora note\` shows their ids.`);
}
