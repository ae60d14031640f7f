import { type Note, RemoraError } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { AgentTable } from "./agent-table.ts";
import type { Database } from "./database.ts";
import { randomId } from "./ids.ts";

const COLUMNS = "id, agent_id, selector, text, author, updated_at";

type Owner = Pick<CodeAgent, "id" | "path" | "qualifiedName">;

/**
 * The repository's notes, which all its worktrees share. Worktrees give different ids to code that each met by
 * itself, and so does a rebuilt index, so a note whose id is unknown here belongs to the agent at its selector.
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
    const candidates = this.#db.all<Note>(
      `SELECT ${COLUMNS} FROM notes WHERE agent_id IN (SELECT value FROM json_each(?)) OR selector = ? ORDER BY seq`,
      JSON.stringify(ids),
      selectorOf(agent),
    );
    return candidates
      .filter((note) => ids.includes(note.agent_id) || this.#adopt(note, agent))
      .map((note) => ({ ...note, agent_id: agent.id }));
  }

  /** Every note, with its agent in this checkout if it has one. */
  all(): { note: Note; owner: CodeAgent | undefined }[] {
    return this.#db.all<Note>(`SELECT ${COLUMNS} FROM notes ORDER BY selector, seq`).map((note) => {
      const owner = this.#ownerOf(note);
      return { note: { ...note, agent_id: owner?.id ?? note.agent_id }, owner };
    });
  }

  add(
    agent: Owner,
    { text, author, updated_at = this.#now() }: Pick<Note, "text" | "author"> & { updated_at?: number },
  ): Note {
    const sql = `INSERT INTO notes (${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?) RETURNING ${COLUMNS}`;
    const id = randomId("n");
    return this.#write(id, sql, id, agent.id, selectorOf(agent), text, author, updated_at);
  }

  edit(id: string, text: string): Note {
    return this.#write(
      id,
      `UPDATE notes SET text = ?, updated_at = ? WHERE id = ? RETURNING ${COLUMNS}`,
      text,
      this.#now(),
      id,
    );
  }

  attach(id: string, agent: Owner): Note {
    const sql = `UPDATE notes SET agent_id = ?, selector = ? WHERE id = ? RETURNING ${COLUMNS}`;
    return this.#write(id, sql, agent.id, selectorOf(agent), id);
  }

  delete(id: string): void {
    this.#write(id, `DELETE FROM notes WHERE id = ? RETURNING ${COLUMNS}`, id);
  }

  /** Keeps selectors true when an agent is renamed or moved. */
  follow(before: Owner, after: Owner): void {
    for (const note of this.of(before)) {
      this.#db.run("UPDATE notes SET selector = ? WHERE id = ?", selectorOf(after), note.id);
    }
  }

  #adopt(note: Note, agent: Owner): boolean {
    if (this.#agents.get(note.agent_id)) return false;
    if (this.#agents.get(agent.id)) this.#agents.addAlias(note.agent_id, agent.id);
    return true;
  }

  #ownerOf(note: Note): CodeAgent | undefined {
    return this.#agents.get(note.agent_id) ?? this.#agents.at(note.selector);
  }

  #write(id: string, sql: string, ...params: unknown[]): Note {
    const note = this.#db.durably(() => this.#db.get<Note>(sql, ...params));
    if (!note) throw new RemoraError("unknown_note", `There is no note ${id}. \`remora note\` shows their ids.`);
    const agentId = this.#ownerOf(note)?.id ?? note.agent_id;
    this.#onChange(agentId);
    return { ...note, agent_id: agentId };
  }
}
