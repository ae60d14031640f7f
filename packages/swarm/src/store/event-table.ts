import { type Message, RemoraError } from "@remora/protocol";
import type { Database } from "./database.ts";

const MAX_INBOX_LENGTH = 200;
const MAX_SUMMARY_LENGTH = 200;

/** `poll` is the start of a background turn, and `rename` holds a type's former name. */
type EventKind = "message" | "turn" | "proposal" | "poll" | "rename";

export type Letter = Pick<Message, "from_agent" | "from_name" | "action" | "content">;

export interface Delivery {
  /** A later message with the same topic takes this one's place. */
  topic?: string;
  read?: boolean;
  /** Whether a turn has had it already. */
  seen?: boolean;
  time?: number;
}

const SELECT = "SELECT seq, body, time, read FROM inbox JOIN events USING (seq) WHERE inbox.agentId = ?";

/** A written message, with a one-line summary. */
export function letter(from: { id: string; name: string }, text: string): Letter {
  const content = { type: "message" as const, summary: summarise(text), message: text };
  return { from_agent: from.id, from_name: from.name, action: "request", content };
}

export function summarise(text: string, length = MAX_SUMMARY_LENGTH): string {
  const characters = [
    ...text
      .trim()
      .slice(0, length * 4)
      .replace(/\s+/g, " "),
  ];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

/** The log of messages, turns and proposals, and the inboxes that point into it. */
export class EventTable {
  readonly #db: Database;
  readonly #now: () => number;
  readonly #onInboxChange: (agentId: string) => void;

  constructor(db: Database, now: () => number, onInboxChange: (agentId: string) => void) {
    this.#db = db;
    this.#now = now;
    this.#onInboxChange = onInboxChange;
  }

  append(kind: EventKind, agentId: string, body: object, time = this.#now()): number {
    const sql = "INSERT INTO events (kind, agentId, body, time) VALUES (?, ?, ?, ?)";
    return Number(this.#db.run(sql, kind, agentId, JSON.stringify(body), time).lastInsertRowid);
  }

  /** When the events of one kind happened, from a time on. */
  timesOf(kind: EventKind, since: number): number[] {
    return this.#db.column("SELECT time FROM events WHERE kind = ? AND time > ? ORDER BY seq", kind, since);
  }

  /** The types that once had this name. */
  formerlyNamed(name: string): string[] {
    return this.#db.column("SELECT agentId FROM events WHERE kind = 'rename' AND body ->> 'name' = ?", name);
  }

  /** Gives the message's id. Mail with a topic is bounded by its topics, so only the rest can meet a full inbox. */
  deliver(agentId: string, mail: Letter, { topic, read = false, seen = false, time }: Delivery = {}): string {
    return this.#db.durably(() => {
      if (topic) this.withdraw(agentId, topic);
      else this.#makeRoom(agentId);
      const seq = this.append("message", agentId, mail, time);
      this.#db.run("INSERT INTO inbox VALUES (?, ?, ?, ?, ?)", seq, agentId, topic ?? null, Number(read), Number(seen));
      this.#onInboxChange(agentId);
      return `m${seq}`;
    });
  }

  withdraw(agentId: string, topic: string): void {
    const seqs = this.#db.column<number>("SELECT seq FROM inbox WHERE agentId = ? AND topic = ?", agentId, topic);
    for (const seq of seqs) {
      this.#db.run("DELETE FROM inbox WHERE seq = ?", seq);
      this.#db.run("DELETE FROM events WHERE seq = ? AND body ->> '$.content.type' != 'message'", seq);
    }
    if (seqs.length > 0) this.#onInboxChange(agentId);
  }

  inbox(agentId: string): Message[] {
    return this.#messages(`${SELECT} ORDER BY seq`, agentId);
  }

  /** What the agent's next turn reads. */
  unseen(agentId: string): Message[] {
    return this.#messages(`${SELECT} AND (seen = 0 OR read = 0) ORDER BY seq`, agentId);
  }

  /** Mail about a broken use stays unread for as long as the use is broken, whatever a turn has said of it. */
  markRead(agentId: string, messageIds: string[]): void {
    const sql = `UPDATE inbox SET seen = 1, read = coalesce(topic, 'file_changed') = 'file_changed'
                 WHERE agentId = ? AND 'm' || seq = ?`;
    for (const id of messageIds) this.#db.run(sql, agentId, id);
    if (messageIds.length > 0) this.#onInboxChange(agentId);
  }

  /** Empties one inbox, or all. The log keeps the written messages. */
  clear(agentId: string | undefined): number {
    const sql = "DELETE FROM inbox WHERE agentId = coalesce(?, agentId) RETURNING agentId";
    const owners = this.#db.column<string>(sql, agentId ?? null);
    for (const owner of new Set(owners)) this.#onInboxChange(owner);
    return owners.length;
  }

  unread(agentId: string): number {
    return this.#db.value<number>("SELECT count(*) FROM inbox WHERE agentId = ? AND read = 0", agentId) ?? 0;
  }

  /** Every agent that has unread mail, with how much. */
  allUnread(): Map<string, number> {
    const sql = "SELECT agentId, count(*) AS count FROM inbox WHERE read = 0 GROUP BY agentId";
    return new Map(this.#db.all<{ agentId: string; count: number }>(sql).map((row) => [row.agentId, row.count]));
  }

  /** The agents with unread mail that no turn has had yet. */
  awaitingTurn(): string[] {
    return this.#db.column("SELECT DISTINCT agentId FROM inbox WHERE read = 0 AND seen = 0");
  }

  totalUnread(): number {
    const sql = "SELECT count(*) FROM inbox JOIN agents ON agents.id = agentId WHERE read = 0 AND orphaned IS NULL";
    return this.#db.value<number>(sql) ?? 0;
  }

  #makeRoom(agentId: string): void {
    const held = this.#db.value<number>("SELECT count(*) FROM inbox WHERE agentId = ?", agentId) ?? 0;
    if (held < MAX_INBOX_LENGTH) return;
    const oldestRead = "DELETE FROM inbox WHERE seq = (SELECT min(seq) FROM inbox WHERE agentId = ? AND read = 1)";
    if (this.#db.run(oldestRead, agentId).changes > 0) return;
    throw new RemoraError(
      "inbox_full",
      `That inbox holds ${MAX_INBOX_LENGTH} unread messages, which is the limit. Run a turn on it, or clear it.`,
    );
  }

  #messages(sql: string, agentId: string): Message[] {
    return this.#db.all<{ seq: number; body: string; time: number; read: number }>(sql, agentId).map((row) => {
      const mail: Letter = JSON.parse(row.body);
      return { id: `m${row.seq}`, ...mail, read: row.read === 1, created_at: row.time };
    });
  }
}
