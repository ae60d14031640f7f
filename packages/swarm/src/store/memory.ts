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

  chatPage(agentId: string, page: { limit: number; offset: number }): { messages: DatedChatMessage[]; total: number } {
    const sql = "SELECT role, content, time AS created_at FROM chats WHERE agentId = ? ORDER BY seq LIMIT +? OFFSET +?";
    const [total = 0] = this.#db.column<number>("SELECT count(*) FROM chats WHERE agentId = ?", agentId);
    return { messages: this.#db.all(sql, agentId, page.limit, page.offset), total };
  }

  /** Every chat, most recent first. */
  chats(): { agentId: string; messages: number; updated_at: number }[] {
    return this.#db.all(`SELECT agentId, count(*) AS messages, max(time) AS updated_at FROM chats
      GROUP BY agentId ORDER BY updated_at DESC, max(seq) DESC`);
  }

  lastAsked(agentId: string): string | undefined {
    const sql = "SELECT content FROM chats WHERE agentId = ? AND role = 'user' ORDER BY seq DESC LIMIT 1";
    return this.#db.column<string>(sql, agentId)[0];
  }

  /** Gives the number of messages that went. */
  clearChat(agentId: string): number {
    return this.#db.durably(() => {
      this.#db.run("UPDATE activity SET question = NULL WHERE agentId = ?", agentId);
      return this.#db.run("DELETE FROM chats WHERE agentId = ?", agentId).changes;
    });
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

  /** Every agent with a chat, or with mail and the acquaintances that come of it. */
  holders({ chats, mail }: { chats: boolean; mail: boolean }): string[] {
    return this.#db.column(
      `SELECT agentId FROM chats WHERE ?
       UNION SELECT agentId FROM (SELECT agentId FROM inbox UNION SELECT agentId FROM acquaintances) WHERE ?`,
      Number(chats),
      Number(mail),
    );
  }
}
