// What terminal agents have done in one checkout. It has a database of its own, since hooks write it with no host.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeReport } from "@remora/protocol/internal";
import { hashOf } from "../files/source-file.ts";
import type { Database } from "./database.ts";
import { SESSIONS_MIGRATIONS } from "./migrations.ts";
import { openDatabase } from "./open.ts";

const KEPT_SESSIONS = 30;
const KEPT_MS = 14 * 24 * 60 * 60_000;

/** A file before and after a change. Null stands for no file. */
export interface TextChange {
  path: string;
  before: string | null;
  after: string | null;
}

/** A `TextChange` whose texts are keys for `SessionRecords.text`. */
export type StoredChange = TextChange;

/** `turn` is the last turn that changed anything. `unjudged` is what the analyser has yet to look at. */
export type ChangeScope = "turn" | "session" | "unjudged";

export interface TerminalSession {
  /** The agent's name, a colon, and its own id for the session. */
  id: string;
  agent: string;
  pane: string | null;
  /** The socket of the pane's tmux server. */
  server: string | null;
  /** In milliseconds, like every time here. */
  updatedAt: number;
  /** How many of its turns have changed something. */
  turns: number;
  /** How many places were certainly broken when it last stopped. */
  breaksLeft: number;
}

/** A tool call that has begun and may change files. */
export interface OpenCall {
  id: string;
  actor: string;
  startedAt: number;
  /** The files that it says it writes, and those that its command spells. */
  writes: string[];
  mentions: string[];
  /** The key of each text that it could change and git does not hold. */
  texts: [path: string, key: string | null][];
  /** For a call that could change any file: the commit that holds the others, or null before the first. */
  head?: string | null;
}

export interface SessionState extends TerminalSession {
  changes: Record<ChangeScope, StoredChange[]>;
  /** Whether the turn under way has changed anything yet. */
  hasTurnChanged: boolean;
  /** Whether it has changed anything since the analyser last looked. */
  hasNewSteps: boolean;
  /** What the analyser found in `unjudged` after the hook had given up. The next hook tells it. */
  lateReport?: CodeReport | undefined;
  calls: OpenCall[];
  /** Its latest changes one by one, which a call that was open meanwhile must not take for its own. */
  steps: (StoredChange & { time: number })[];
  /** The keys of the notes that it has heard, and of the breaks. */
  toldNotes: string[];
  toldBreaks: string[];
  toldClashes?: string[];
  /** When the files that it had changed were last searched for notes. */
  notesAt: number;
  /** The selectors of the constructs that its edits have broken, and the keys of the breaks that have held a stop. */
  broke: string[];
  heldFor: string[];
  /** Whether a stop of this turn has been held. */
  wasHeld: boolean;
}

export class SessionRecords {
  readonly #path: string;
  #open: Database | undefined;

  /** Nothing is created until a session is written. */
  constructor(path: string) {
    this.#path = path;
  }

  /** The latest first. */
  all(): SessionState[] {
    if (!existsSync(this.#path)) return [];
    return this.#db.column<string>("SELECT json FROM sessions ORDER BY updatedAt DESC").map((json) => JSON.parse(json));
  }

  get(id: string): SessionState | undefined {
    if (!existsSync(this.#path)) return undefined;
    const json = this.#db.value<string>("SELECT json FROM sessions WHERE id = ?", id);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** A session's own changes. What others changed between two of them is in both texts, so it is no difference. */
  changes(id: string, scope: ChangeScope): TextChange[] {
    return (this.get(id)?.changes[scope] ?? []).map((change) => this.withTexts(change));
  }

  /** Changes a session, or makes it. No other hook comes in between. */
  update<T>(id: string, agent: string, now: number, change: (session: SessionState) => T): T {
    return this.#db.transaction(() => {
      const session = this.get(id) ?? newSession(id, agent);
      session.updatedAt = now;
      const result = change(session);
      this.#db.run("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", id, now, JSON.stringify(session));
      return result;
    });
  }

  /** Stores a text and gives its key. Call it inside `update`, since `prune` drops the texts that no session names. */
  keep(text: string | null): string | null {
    if (text === null) return null;
    const key = hashOf(text);
    if (!this.#db.get("SELECT 1 FROM texts WHERE key = ?", key))
      this.#db.run("INSERT INTO texts VALUES (?, ?)", key, text);
    return key;
  }

  text(key: string | null): string | null {
    return key === null ? null : (this.#db.value<string>("SELECT text FROM texts WHERE key = ?", key) ?? null);
  }

  withTexts({ path, before, after }: StoredChange): TextChange {
    return { path, before: this.text(before), after: this.text(after) };
  }

  /** Forgets old sessions, and the records of other checkouts in which nothing has happened for as long. */
  prune(now: number): void {
    this.#db.transaction(() => {
      const latest = "SELECT id FROM sessions ORDER BY updatedAt DESC LIMIT +?";
      this.#db.run(`DELETE FROM sessions WHERE updatedAt < ? OR id NOT IN (${latest})`, now - KEPT_MS, KEPT_SESSIONS);
      const keys = this.all().flatMap(({ changes, steps, calls }) => [
        ...[...Object.values(changes).flat(), ...steps].flatMap(({ before, after }) => [before ?? "", after ?? ""]),
        ...calls.flatMap(({ texts }) => texts.map(([, key]) => key ?? "")),
      ]);
      this.#db.run("DELETE FROM texts WHERE key NOT IN (SELECT value FROM json_each(?))", JSON.stringify(keys));
    });
    const folder = dirname(this.#path);
    const isOld = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < now - KEPT_MS;
    for (const name of readdirSync(folder).filter((each) => /\.db(\.damaged-\d+)?$/.test(each))) {
      const files = ["", "-wal", "-shm"].map((suffix) => join(folder, name + suffix));
      if (files.every(isOld)) for (const file of files) rmSync(file, { force: true });
    }
  }

  close(): void {
    this.#open?.close();
    this.#open = undefined;
  }

  get #db(): Database {
    // Another checkout's hook may have pruned the file while a host held it open.
    if (!existsSync(this.#path)) this.close();
    this.#open ??= openDatabase(this.#path, { migrations: SESSIONS_MIGRATIONS, notice: () => {} });
    return this.#open;
  }
}

function newSession(id: string, agent: string): SessionState {
  return {
    id,
    agent,
    pane: null,
    server: null,
    updatedAt: 0,
    turns: 0,
    breaksLeft: 0,
    changes: { turn: [], session: [], unjudged: [] },
    hasTurnChanged: false,
    hasNewSteps: false,
    calls: [],
    steps: [],
    toldNotes: [],
    toldBreaks: [],
    notesAt: 0,
    broke: [],
    heldFor: [],
    wasHeld: false,
  };
}
