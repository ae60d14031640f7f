import { type Applied, type Change, type Proposal, type ProposalDetail, RemoraError } from "@remora/protocol";
import type { Credit } from "../analysis/identity/identify.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { hasConflictMarkers, rebase } from "../analysis/text/rebase.ts";
import type { Session } from "../buffers/session.ts";
import type { Context } from "../context.ts";
import { readSourceFile } from "../files/source-file.ts";
import { Gate } from "../gate.ts";
import type { Indexer } from "../indexing/indexer.ts";
import { announcedRipples, reopenRipples, restoreRipples, reviewRipples } from "../mail/ripples.ts";
import type { FileChange, StoredProposal } from "../store/proposal-table.ts";
import { applyChanges } from "./apply.ts";
import { commitToJujutsu } from "./jujutsu.ts";

/** The life of proposals: made by a turn, then accepted, rejected or undone, one decision at a time. */
export class Proposals {
  readonly #context: Context;
  readonly #indexer: Indexer;
  readonly #sessions: ReadonlySet<Session>;
  readonly #decisions = new Gate();
  /** The last accepted edits of each file, so that the index knows its authors when that text arrives. */
  readonly #credits = new Map<string, Credit[]>();
  /** By id, the agents that have taken a turn and were never saved. */
  readonly #unsaved = new Map<string, CodeAgent>();

  constructor(context: Context, indexer: Indexer, sessions: ReadonlySet<Session>) {
    this.#context = context;
    this.#indexer = indexer;
    this.#sessions = sessions;
  }

  creditsOf(path: string): Credit[] {
    const credits = [...(this.#credits.get(path) ?? [])];
    for (const agent of this.#unsaved.values()) {
      if (agent.path !== path) continue;
      if (this.#context.store.agents.get(agent.id)) this.#unsaved.delete(agent.id);
      else credits.push({ id: agent.id, qualifiedName: agent.qualifiedName, ownHash: 0, unsaved: agent });
    }
    return credits;
  }

  /** Keeps an unsaved agent's id for its save, since after `:wq` no editor is left to vouch for it. */
  reserve(agent: CodeAgent): void {
    if (!this.#context.store.agents.get(agent.id)) this.#unsaved.set(agent.id, agent);
  }

  create(draft: Pick<StoredProposal, "agent_id" | "summary" | "head" | "doubt">, changes: FileChange[]) {
    const proposal = this.#context.store.proposals.create(draft, changes);
    this.#announce(proposal.id);
    const reasons = changes.map(({ path, base }) => this.#reasonForReview(proposal, path, base));
    return { proposal_id: proposal.id, changes: changes.map(onWire), needs_review: reasons.find(Boolean) ?? null };
  }

  list(all: boolean): Proposal[] {
    return this.#context.store.proposals.list(all).map(summaryOf);
  }

  detail(session: Session, id: string): ProposalDetail {
    const { store, checkout } = this.#context;
    const proposal = store.proposals.get(id);
    const changes = store.proposals.changes(id).map((change) => {
      const file = readSourceFile(checkout.root, change.path);
      const buffer = session.buffer(change.path);
      const onDisk = file.state === "read" ? file.text : undefined;
      const now = buffer?.modified ? buffer.text : (onDisk ?? buffer?.text ?? "");
      const current = proposal.status === "pending" ? now : change.base;
      const { text: merged, conflictLine } = rebase(change.base, change.content, current);
      return { ...onWire(change), base: change.base, current, merged, conflict: conflictLine !== undefined };
    });
    const reasons = changes.map(({ path, current }) => this.#reasonForReview(proposal, path, current));
    return { ...summaryOf(proposal), needs_review: reasons.find(Boolean) ?? null, changes };
  }

  accept(session: Session, id: string, { markers, unseen }: { markers: boolean; unseen: boolean }): Promise<Applied> {
    return this.#decisions.run(async () => {
      const { store, config } = this.#context;
      const proposal = store.proposals.get(id);
      if (proposal.status === "accepted") return { proposal_id: id, status: "accepted", files: [], notices: [] };
      if (proposal.status !== "pending") throw wrongStatus(proposal, "accepted");
      const changes = store.proposals.changes(id);
      for (const { path, credits } of changes) this.#credits.set(path, credits);
      const files = await applyChanges(this.#context, {
        // Read now, since an editor saves before it answers, and the index may have withdrawn them by then.
        changes: changes.map((change) => ({
          ...change,
          credits: change.credits.map((credit) => ({ ...credit, ripples: announcedRipples(store, credit.id) })),
        })),
        session,
        others: this.#others(session),
        markers,
        check: (path, text) => {
          const reason = unseen && this.#reasonForReview(proposal, path, text);
          if (reason) throw new RemoraError("needs_review", reason);
        },
        record: (applied) => {
          store.proposals.decide(proposal, "accepted", { changes: applied });
          if (config.jujutsu.enabled && config.jujutsu.auto_commit) store.proposals.setJujutsu(id, "due");
        },
      });
      return this.#conclude(id, files);
    });
  }

  undo(session: Session, id: string | undefined): Promise<Applied> {
    return this.#decisions.run(async () => {
      const { store, checkout } = this.#context;
      const proposal = id ? store.proposals.get(id) : store.proposals.lastAccepted();
      if (!proposal)
        throw new RemoraError("unknown_proposal", "No proposal has been accepted, so there is nothing to undo.");
      if (proposal.status !== "accepted") throw wrongStatus(proposal, "undone");
      const changes = store.proposals.changes(proposal.id);
      for (const { path, credits } of changes) this.#credits.set(path, credits);
      const files = await applyChanges(this.#context, {
        changes: changes.map((change) => ({ ...change, base: change.content, content: change.base })),
        session,
        others: this.#others(session),
        markers: false,
        check: () => {},
        record: () => {
          store.proposals.decide(proposal, "undone");
          for (const { id: author, ripples = [] } of changes.flatMap(({ credits }) => credits)) {
            restoreRipples(store, ripples);
            reopenRipples(store, author);
          }
        },
      });
      const applied = await this.#conclude(proposal.id, files);
      // The index may have read an editor's saves before the ripples were back.
      if (!checkout.isMidOperation())
        store.db.transaction(() => reviewRipples(store, checkout, new Set(savedPaths(files)), new Set()));
      return applied;
    });
  }

  reject(id: string, reason: string | undefined): Promise<Proposal> {
    return this.#decisions.run(() => {
      const { store } = this.#context;
      const proposal = store.proposals.get(id);
      if (proposal.status === "rejected") return summaryOf(proposal);
      if (proposal.status !== "pending") throw wrongStatus(proposal, "rejected");
      const authors = store.proposals.changes(id).flatMap(({ credits }) => credits.map((credit) => credit.id));
      const content = `I rejected your edit${reason?.trim() ? `: ${reason}` : "."}`;
      store.db.durably(() => {
        store.proposals.decide(proposal, "rejected", { reason });
        for (const author of new Set(authors)) {
          store.memory.say(author, { role: "user", content });
          reopenRipples(store, author);
        }
      });
      return this.#announce(id);
    });
  }

  /** A proposal that was accepted into a buffer gets its Jujutsu change once that buffer is saved. */
  async commitSaved(): Promise<void> {
    if (this.#context.store.proposals.dueForJujutsu().length === 0) return;
    for (const message of await this.#decisions.run(() => commitToJujutsu(this.#context)))
      this.#context.notice(message);
  }

  idle(): Promise<void> {
    return this.#decisions.run(() => {});
  }

  async #conclude(id: string, files: Applied["files"]): Promise<Applied> {
    const { status } = this.#announce(id);
    const saved = savedPaths(files);
    // The files have changed whatever becomes of the index. During a long scan, the answer does not wait for it.
    const wasIndexing = this.#indexer.isIndexing && !this.#context.store.flag("indexed");
    const synced = saved.length > 0 ? this.#indexer.sync(saved).catch(() => {}) : undefined;
    if (!wasIndexing) await synced;
    return { proposal_id: id, status, files, notices: await commitToJujutsu(this.#context) };
  }

  #reasonForReview({ head, doubt }: StoredProposal, path: string, text: string): string | null {
    const { checkout } = this.#context;
    if (hasConflictMarkers(text)) return `${path} has conflict markers, so the edit waits for your review.`;
    const hasSwitched = head !== checkout.head() || checkout.isMidOperation();
    return hasSwitched ? "The branch has changed or a merge is under way, so the edit waits for your review." : doubt;
  }

  #announce(id: string): Proposal {
    const proposal = summaryOf(this.#context.store.proposals.get(id));
    this.#context.notify("proposal.updated", proposal);
    return proposal;
  }

  #others(session: Session): Session[] {
    return [...this.#sessions].filter((other) => other !== session);
  }
}

function savedPaths(files: Applied["files"]): string[] {
  return files.filter(({ saved }) => saved).map(({ path }) => path);
}

function summaryOf({ head: _head, doubt: _doubt, ...proposal }: StoredProposal): Proposal {
  return proposal;
}

function onWire({ path, content, credits }: FileChange): Change {
  return { path, content, agents: credits.map(({ id }) => id) };
}

function wrongStatus({ id, status }: Proposal, wanted: string): RemoraError {
  const advice = status === "accepted" ? ` \`remora undo ${id}\` takes it back.` : "";
  return new RemoraError("proposal_decided", `Proposal ${id} is ${status}, so it cannot be ${wanted}.${advice}`);
}
