import type { ChatMessage } from "@remora/protocol";
import type { Database } from "./database.ts";

export type DatedChatMessage = ChatMessage & { created_at: number };

/** What an agent remembers of its turns: its chat, its open question and whom it has talked to. */
export class Memory {
  readonly #db: Database;
  readonly #now: () => number;

  constructor(db: Database, now: () => number) {
    this.#db = db;
    this.#now = now;
  }

  say(agentId: string, { role, content }: ChatMessage, time = this.#now()): void {
    const sql = "INSERT INTO chats (agentId, role, content, time) VALUES (?, ?, ?, ?)";
    this.#db.durably(() => this.#db.run(sql, agentId, role, content, time));
  }

  recentChat(agentId: string, count: number): ChatMessage[] {
    const sql = "SELECT role, content FROM chats WHERE agentId = ? ORDER BY seq DESC LIMIT +?";
    return this.#db.all<ChatMessage>(sql, agentId, count).reverse();
  }

  wholeChat(agentId: string): DatedChatMessage[] {
    return this.#db.all("SELECT role, content, time AS created_at FROM chats WHERE agentId = ? ORDER BY seq", agentId);
  }

  activity(agentId: string): { time: number; question: string | null } | undefined {
    return this.#db.get("SELECT time, question FROM activity WHERE agentId = ?", agentId);
  }

  recordTurn(agentId: string, question: string | null): void {
    this.#db.run("INSERT OR REPLACE INTO activity VALUES (?, ?, ?)", agentId, this.#now(), question);
  }

  /** The agents whose question is unanswered. */
  waiting(): Set<string> {
    return new Set(this.#db.column<string>("SELECT agentId FROM activity WHERE question IS NOT NULL"));
  }

  introduce(one: string, other: string): void {
    this.#db.run("INSERT OR IGNORE INTO acquaintances VALUES (?, ?), (?, ?)", one, other, other, one);
  }

  acquaintances(agentId: string): string[] {
    return this.#db.column("SELECT otherId FROM acquaintances WHERE agentId = ?", agentId);
  }

  /** Every agent with chat, mail or acquaintances. */
  holders(): string[] {
    return this.#db.column(
      "SELECT agentId FROM chats UNION SELECT agentId FROM inbox UNION SELECT agentId FROM acquaintances",
    );
  }
}
