import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Proposal, RemoraError } from "@remora/protocol";
import type { Credit } from "../analysis/identity/identify.ts";
import type { Suspect } from "../analysis/impact/suspect.ts";
import { onlyDifferences } from "../analysis/text/hunks.ts";
import type { Database } from "./database.ts";
import type { EventTable } from "./event-table.ts";
import { randomId } from "./ids.ts";

export interface FileChange {
  path: string;
  base: string;
  content: string;
  /** Set when it makes or removes the file. The side with no file is empty. `bytes` are the file's, in base64. */
  whole?: { is: "created" | "removed"; bytes?: string | undefined; mode?: number | undefined } | undefined;
  /** Once it is accepted, each holds the broken uses that its edit may have dealt with, for an undo. */
  credits: (Credit & { suspects?: Suspect[] })[];
}

/** A file that the user has dropped keeps its credits, for they may put the edit back. */
export type RevisableChange = FileChange & { isDropped?: boolean };

export interface StoredProposal extends Proposal {
  /** What was checked out when its turn began. */
  head: string | null;
  /** A reason for review that was known when it was made. */
  doubt: string | null;
}

/** What a proposal is for. */
export interface Intent {
  /** The user's message. */
  words?: string | undefined;
  /** The ids of the saved changes whose callers it mends. */
  follows?: string[];
  /** The constructs that it gives another head or removes, with their signatures. */
  reshapes?: { id: string; from: string; to: string | null }[];
}

const SELECT = `SELECT id, agentId AS agent_id, summary, status, head, doubt, time AS created_at,
  (SELECT json_group_array(path) FROM changes WHERE proposalId = proposals.id AND NOT dropped) AS paths FROM proposals`;
const CREDITED = "SELECT proposalId FROM changes, json_each(credits) WHERE value ->> 'id' = ?";
const MAX_LISTED = 500;
/** How many proposals keep their whole files, the last decided first. Only those can be undone. */
export const KEPT_WHOLE = { accepted: 500, others: 20 };

export class ProposalTable {
  readonly #db: Database;
  readonly #events: EventTable;
  readonly #now: () => number;

  constructor(db: Database, events: EventTable, now: () => number) {
    this.#db = db;
    this.#events = events;
    this.#now = now;
  }

  create(
    draft: Pick<StoredProposal, "agent_id" | "summary" | "head" | "doubt">,
    changes: FileChange[],
  ): StoredProposal {
    const id = randomId("p");
    this.#db.durably(() => {
      this.#db.run(
        "INSERT INTO proposals (id, agentId, summary, status, head, doubt, time) VALUES (?, ?, ?, 'pending', ?, ?, ?)",
        ...[id, draft.agent_id, draft.summary, draft.head, draft.doubt, this.#now()],
      );
      this.#putChanges(id, changes);
      this.#events.append("proposal", draft.agent_id, { id, status: "pending" });
    });
    return this.get(id);
  }

  get(id: string): StoredProposal {
    const [proposal] = this.#select("WHERE id = ?", id);
    if (proposal) return proposal;
    throw new RemoraError("unknown_proposal", `There is no proposal ${id}. \`remora proposals --all\` lists them.`);
  }

  intent(id: string): Intent {
    return JSON.parse(this.#db.value<string>("SELECT intent FROM proposals WHERE id = ?", id) ?? "{}");
  }

  /** The last accepted first. */
  acceptedIntents(): Intent[] {
    const sql = `SELECT intent FROM proposals WHERE status = 'accepted' ORDER BY decided DESC LIMIT ${MAX_LISTED}`;
    return this.#db.column<string>(sql).map((json) => JSON.parse(json));
  }

  /** Makes a proposal pending, with these changes and no others. */
  redraft(proposal: StoredProposal, changes: FileChange[]): void {
    const { id, head, doubt } = proposal;
    this.#db.durably(() => {
      this.#db.run("DELETE FROM changes WHERE proposalId = ?", id);
      this.#db.run("UPDATE proposals SET head = ?, doubt = ? WHERE id = ?", head, doubt, id);
      this.decide(proposal, "pending", { changes });
    });
  }

  setIntent(id: string, intent: Intent): void {
    this.#db.run("UPDATE proposals SET intent = ? WHERE id = ?", JSON.stringify(intent), id);
  }

  list(all: boolean): StoredProposal[] {
    return this.#select(`${all ? "" : "WHERE status = 'pending'"} ORDER BY seq DESC LIMIT ${MAX_LISTED}`);
  }

  countPending(): number {
    return this.#db.value<number>("SELECT count(*) FROM proposals WHERE status = 'pending'") ?? 0;
  }

  /** The last accepted first. */
  accepted(): StoredProposal[] {
    return this.#select("WHERE status = 'accepted' ORDER BY decided DESC");
  }

  hasPendingFrom(agentId: string): boolean {
    return this.#db.value("SELECT 1 FROM proposals WHERE status = 'pending' AND agentId = ?", agentId) !== undefined;
  }

  changes(id: string, { withDropped = false } = {}): RevisableChange[] {
    type Row = { path: string; credits: string; base: Buffer; content: Buffer; whole: string | null; dropped: number };
    const sql = `SELECT * FROM changes WHERE proposalId = ? ${withDropped ? "" : "AND NOT dropped"} ORDER BY path`;
    return this.#db.all<Row>(sql, id).map((row) => ({
      ...(row.whole && { whole: JSON.parse(row.whole) }),
      ...(row.dropped && { isDropped: true }),
      path: row.path,
      credits: JSON.parse(row.credits),
      base: inflateRawSync(row.base).toString(),
      content: inflateRawSync(row.content).toString(),
    }));
  }

  revise(id: string, changes: RevisableChange[]): void {
    this.#db.durably(() => {
      this.#putChanges(id, changes);
      for (const { path } of changes.filter(({ isDropped }) => isDropped))
        this.#db.run("UPDATE changes SET dropped = 1 WHERE proposalId = ? AND path = ?", id, path);
    });
  }

  /** An accepted proposal's `changes` are the files just before and just after, which is what undo needs. */
  decide(
    proposal: Proposal,
    status: Proposal["status"],
    detail: { changes?: FileChange[]; reason?: string } = {},
  ): void {
    const { id, agent_id } = proposal;
    this.#db.durably(() => {
      const seq = this.#events.append("proposal", agent_id, { id, status, reason: detail.reason });
      this.#db.run(
        "UPDATE proposals SET status = ?, decided = ?, jujutsu = nullif(jujutsu, 'due') WHERE id = ?",
        status,
        seq,
        id,
      );
      this.#putChanges(id, detail.changes ?? []);
    });
  }

  dueForTrimming(): string[] {
    const older = (
      statuses: string,
      kept: number,
    ): string => `SELECT id FROM (SELECT id, trimmed, jujutsu FROM proposals
      WHERE status IN (${statuses}) ORDER BY decided DESC LIMIT -1 OFFSET ${kept}) WHERE NOT trimmed AND jujutsu IS NOT 'due'`;
    return this.#db.column(
      `${older("'accepted'", KEPT_WHOLE.accepted)} UNION ALL ${older("'rejected', 'undone'", KEPT_WHOLE.others)}`,
    );
  }

  /** Cuts a proposal's files down to its edits and the lines around them. */
  trim(id: string): void {
    this.#db.transaction(() => {
      const sql = "UPDATE proposals SET trimmed = 1 WHERE id = ? AND status != 'pending'";
      if (this.#db.run(sql, id).changes === 0) return;
      for (const { path, base, content } of this.changes(id, { withDropped: true })) {
        const texts = onlyDifferences(base, content).map((text) => deflateRawSync(text));
        this.#db.run("UPDATE changes SET base = ?, content = ? WHERE proposalId = ? AND path = ?", ...texts, id, path);
      }
    });
  }

  isTrimmed(id: string): boolean {
    return this.#db.value("SELECT trimmed FROM proposals WHERE id = ?", id) === 1;
  }

  /** `due` marks an accepted proposal whose Jujutsu change has still to be made; after that it is the change's id. */
  setJujutsu(id: string, value: string | null): void {
    this.#db.run("UPDATE proposals SET jujutsu = ? WHERE id = ?", value, id);
  }

  dueForJujutsu(): StoredProposal[] {
    return this.#select("WHERE jujutsu = 'due' ORDER BY decided");
  }

  jujutsuChangesOf(agentId: string): string[] {
    const sql = `SELECT jujutsu FROM proposals WHERE jujutsu != 'due' AND (agentId = ? OR id IN (${CREDITED})) ORDER BY decided DESC LIMIT 100`;
    return this.#db.column(sql, agentId, agentId);
  }

  #putChanges(id: string, changes: FileChange[]): void {
    for (const { path, credits, base, content, whole } of changes) {
      const sql = "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, 0)";
      this.#db.run(
        sql,
        id,
        path,
        JSON.stringify(credits),
        deflateRawSync(base),
        deflateRawSync(content),
        whole ? JSON.stringify(whole) : null,
      );
    }
  }

  #select(clause: string, ...params: unknown[]): StoredProposal[] {
    const rows = this.#db.all<Omit<StoredProposal, "paths"> & { paths: string }>(`${SELECT} ${clause}`, ...params);
    return rows.map((row) => ({ ...row, paths: JSON.parse(row.paths) }));
  }
}
