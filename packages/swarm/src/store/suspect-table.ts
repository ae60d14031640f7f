import type { Suspect } from "../analysis/impact/suspect.ts";
import type { Database } from "./database.ts";

export interface StoredSuspect extends Suspect {
  /** The summary of the message that its user has had. */
  announced: string | null;
  /** That message has been put away. */
  isDismissed: boolean;
  /** It was announced once, before an edit that has since been undone. */
  wasSeen?: true;
}

interface SuspectRow {
  userId: string;
  targetId: string;
  body: string;
  announced: string | null;
  isDismissed: number;
}

const SELECT = `SELECT *, announced IS NOT NULL AND NOT EXISTS
  (SELECT 1 FROM inbox WHERE agentId = userId AND topic = targetId) AS isDismissed FROM suspects`;

/** The uses that were broken, or could not be judged, when they were last looked at. */
export class SuspectTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): StoredSuspect[] {
    return this.#select(SELECT);
  }

  /** Those with either end, or a party to their contract, in one of these files. */
  touching(paths: string[]): StoredSuspect[] {
    return this.#select(
      `WITH touched AS (SELECT files.id, files.path, folder FROM json_each(?) JOIN files ON files.path = value) ${SELECT}
       WHERE EXISTS (SELECT 1 FROM agents WHERE id IN (userId, targetId) AND fileId IN (SELECT id FROM touched))
       OR body ->> '$.knew.path' IN (SELECT path FROM touched)
       OR EXISTS (SELECT 1 FROM json_each(body, '$.contract.paths') WHERE value IN (SELECT path FROM touched UNION SELECT folder FROM touched))`,
      JSON.stringify(paths),
    );
  }

  ofUsers(userIds: string[]): StoredSuspect[] {
    return this.#select(`${SELECT} WHERE userId IN (SELECT value FROM json_each(?))`, JSON.stringify(userIds));
  }

  /** What an agent has been told of, and has not yet dealt with on disk. */
  announcedTo(userId: string): Suspect[] {
    return this.#select(`${SELECT} WHERE userId = ? AND announced IS NOT NULL`, userId);
  }

  put({ announced, isDismissed: _, ...suspect }: StoredSuspect): void {
    const sql = "INSERT OR REPLACE INTO suspects VALUES (?, ?, ?, ?)";
    this.#db.run(sql, suspect.userId, suspect.knew.id, JSON.stringify(suspect), announced);
  }

  /** Brings back what an undone edit had dealt with. It knows more than a record made since, and is announced afresh if it still holds. */
  restore(suspects: Suspect[]): void {
    for (const suspect of suspects) {
      const sql = "INSERT OR REPLACE INTO suspects VALUES (?, ?, ?, NULL)";
      this.#db.run(sql, suspect.userId, suspect.knew.id, JSON.stringify({ ...suspect, wasSeen: true }));
    }
  }

  delete({ userId, knew }: Suspect): void {
    this.#db.run("DELETE FROM suspects WHERE userId = ? AND targetId = ?", userId, knew.id);
  }

  /** The ids are in columns of their own, which follow an agent that turns out to be another. */
  #select(sql: string, ...params: unknown[]): StoredSuspect[] {
    return this.#db.all<SuspectRow>(sql, ...params).map(({ userId, targetId, body, announced, isDismissed }) => {
      const suspect: Suspect = JSON.parse(body);
      return { ...suspect, userId, knew: { ...suspect.knew, id: targetId }, announced, isDismissed: isDismissed === 1 };
    });
  }
}
