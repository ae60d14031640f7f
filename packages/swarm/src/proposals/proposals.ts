import type { Config } from "@remora/protocol";
import { type Applied, type Change, type Proposal, type ProposalDetail, RemoraError } from "@remora/protocol";
import type { RevisedFile } from "@remora/protocol/internal";
import type { Credit } from "../analysis/identity/identify.ts";
import { languageOf } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { hasConflictMarkers } from "../analysis/text/rebase.ts";
import type { Session } from "../buffers/session.ts";
import { readSourceFile } from "../files/source-file.ts";
import { Gate } from "../gate.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Notify } from "../notify.ts";
import { type FileChange, type Intent, KEPT_WHOLE, type StoredProposal } from "../store/proposal-table.ts";
import type { Store } from "../store/store.ts";
import { type Application, applyChanges, type Outcome } from "./apply.ts";
import type { Drafting } from "./forecast.ts";
import { commitToJujutsu, type JujutsuTools } from "./jujutsu.ts";
import { mergeInto } from "./merge.ts";
import { planRevision } from "./revise.ts";
import { Staging } from "./staging.ts";
import { changesNothing, undoOf } from "./whole-file.ts";
import { Workspace } from "./workspace.ts";

/** Stands in place of an agent's id in a proposal that the user made. */
const USER = "user";

interface Tools extends JujutsuTools {
  store: Store;
  config(): Config;
  notify: Notify;
  notice(message: string): void;
}

/** The life of proposals: made by a turn, then accepted, rejected or undone, one decision at a time. */
export class Proposals {
  readonly #tools: Tools;
  readonly #indexer: Indexer;
  readonly #sessions: ReadonlySet<Session>;
  readonly #decisions = new Gate();
  /** The last accepted edits of each file, so that the index knows its authors when that text arrives. */
  readonly #credits = new Map<string, Credit[]>();
  /** By id, the agents that have taken a turn and were never saved. */
  readonly #unsaved = new Map<string, CodeAgent>();
  /** By path, the undone edits whose file the index has not read since. */
  readonly #undone = new Map<string, FileChange>();
  /** The accepted proposals that an undo has found missing from the files, as after the editor's own undo. */
  readonly #toldAbsent = new Set<string>();

  constructor(tools: Tools, indexer: Indexer, sessions: ReadonlySet<Session>) {
    this.#tools = tools;
    this.#indexer = indexer;
    this.#sessions = sessions;
  }

  creditsOf(path: string): Credit[] {
    const credits = [...(this.#credits.get(path) ?? [])];
    for (const agent of this.#unsaved.values()) {
      if (agent.path !== path) continue;
      if (this.#tools.store.agents.get(agent.id)) this.#unsaved.delete(agent.id);
      else credits.push({ id: agent.id, qualifiedName: agent.qualifiedName, ownHash: 0, unsaved: agent });
    }
    return credits;
  }

  /**
   * The index has read these files. An undone edit's broken uses come back now: judged any earlier, as when another file
   * is saved first, the call would still look mended and they would be dropped.
   */
  noteCommit(paths: string[]): void {
    for (const path of paths) {
      const change = this.#undone.get(path);
      if (change) this.#restoreSuspects(change);
      this.#undone.delete(path);
    }
  }

  /** Keeps an unsaved agent's id for its save, since after `:wq` no editor is left to vouch for it. */
  reserve(agent: CodeAgent): void {
    if (!this.#tools.store.agents.get(agent.id)) this.#unsaved.set(agent.id, agent);
  }

  create(
    draft: Pick<StoredProposal, "agent_id" | "summary" | "head" | "doubt">,
    changes: FileChange[],
    intent: Intent = {},
  ) {
    const proposal = this.#tools.store.proposals.create(draft, changes);
    this.#tools.store.proposals.setIntent(proposal.id, intent);
    return this.#offer(proposal, changes);
  }

  #offer(proposal: StoredProposal, changes: FileChange[]) {
    this.#announce(proposal.id);
    const reasons = changes.map(({ path, base }) => this.#reasonForReview(proposal, path, base));
    return { proposal_id: proposal.id, changes: changes.map(onWire), needs_review: reasons.find(Boolean) ?? null };
  }

  list(all: boolean): Proposal[] {
    return this.#tools.store.proposals.list(all).map(summaryOf);
  }

  async detail(session: Session, id: string): Promise<ProposalDetail> {
    const { store, checkout, parser } = this.#tools;
    const proposal = store.proposals.get(id);
    const changes: ProposalDetail["changes"] = [];
    for (const change of store.proposals.changes(id)) {
      const file = readSourceFile(checkout.root, change.path);
      const buffer = session.buffer(change.path);
      const onDisk = file.state === "read" ? file.text : undefined;
      const now = buffer?.modified ? buffer.text : (onDisk ?? buffer?.text ?? "");
      const current = proposal.status === "pending" ? now : change.base;
      const { text: merged, conflict } = await mergeInto(parser, change, current);
      changes.push({ ...onWire(change), base: change.base, current, merged, conflict: conflict !== undefined });
    }
    const reasons = changes.map(({ path, current }) => this.#reasonForReview(proposal, path, current));
    const trimmed = store.proposals.isTrimmed(id) && { trimmed: true };
    return { ...summaryOf(proposal), needs_review: reasons.find(Boolean) ?? null, changes, ...trimmed };
  }

  /** A pending or accepted proposal's edits, as a workspace over the text that a client has now. */
  async reopen(session: Session, id: string): Promise<Drafting> {
    const { store, parser } = this.#tools;
    const proposal = store.proposals.get(id);
    const isIn = proposal.status === "accepted";
    if (!isIn && proposal.status !== "pending") throw wrongStatus(proposal, "followed");
    if (store.proposals.isTrimmed(id)) throw tooOld(id, "followed");
    const workspace = new Workspace(parser, store, session);
    for (const change of store.proposals.changes(id).filter(isDraftable)) {
      if (change.whole) {
        const now = isIn ? (await workspace.view(change.path).catch(() => undefined))?.text : undefined;
        await workspace.create(undefined, change.path, now ?? change.content);
        continue;
      }
      const { text: now } = await workspace.view(change.path);
      const { text, conflict } = await mergeInto(parser, isIn ? undoOf(change) : change, now);
      if (conflict) throw new RemoraError("conflict", `${change.path} has changed in a way that conflicts with ${id}.`);
      await (isIn ? workspace.adopt(change, text, now) : workspace.adopt(change, now, text));
    }
    return { session, workspace, follows: store.proposals.intent(id).follows ?? [] };
  }

  /**
   * Replaces the edits that a proposal had at `reopen` with those of its workspace. An accepted one is taken back first,
   * so that all of it has one accept and one undo. Undefined if it has been decided or changed meanwhile.
   */
  extend(session: Session, was: { id: string; changes: FileChange[] }, changes: FileChange[], doubt: string | null) {
    return this.#decisions.run(async () => {
      const { proposals } = this.#tools.store;
      const proposal = proposals.get(was.id);
      const isSame = JSON.stringify(proposals.changes(was.id)) === JSON.stringify(was.changes);
      if (!isSame || !["pending", "accepted"].includes(proposal.status)) return undefined;
      if (proposal.status === "accepted") await this.#undo(session, proposal);
      const head = proposal.status === "accepted" ? this.#tools.checkout.head() : proposal.head;
      const others = was.changes.filter((change) => !isDraftable(change));
      proposals.redraft({ ...proposal, head, doubt: doubt ?? proposal.doubt }, [...changes, ...others]);
      return this.#offer(proposals.get(was.id), changes);
    });
  }

  accept(session: Session, id: string, { markers, unseen }: { markers: boolean; unseen: boolean }): Promise<Applied> {
    return this.#decisions.run(async () => {
      const { store, config } = this.#tools;
      const proposal = store.proposals.get(id);
      if (proposal.status === "accepted") return { proposal_id: id, status: "accepted", files: [], notices: [] };
      if (proposal.status !== "pending") throw wrongStatus(proposal, "accepted");
      const changes = store.proposals.changes(id);
      for (const { path, credits } of changes) this.#credits.set(path, credits);
      const outcome = await this.#apply(session, {
        // Read now, since an editor saves before it answers, and the index may have withdrawn them by then.
        changes: changes.map((change) => ({
          ...change,
          credits: change.credits.map((credit) => ({ ...credit, suspects: store.suspects.announcedTo(credit.id) })),
        })),
        markers,
        check: (planned) => {
          const reason =
            unseen && planned.map(({ path, base }) => this.#reasonForReview(proposal, path, base)).find(Boolean);
          if (reason) throw new RemoraError("needs_review", reason);
        },
        record: (applied) => {
          store.proposals.decide(proposal, "accepted", { changes: applied });
          if (config().jujutsu.enabled && config().jujutsu.auto_commit) store.proposals.setJujutsu(id, "due");
        },
        retract: () => store.proposals.decide(proposal, "pending", { changes }),
      });
      return this.#conclude(id, outcome);
    });
  }

  /**
   * Applies a change that the user asked for, such as a revert. It is stored as an accepted proposal, so that undo takes
   * it back, and it is saved, so that terminal agents see it. If it fails, no proposal is left pending.
   */
  applyOwn(session: Session, summary: string, changes: FileChange[]): Promise<Applied> {
    return this.#decisions.run(async () => {
      const { store, checkout } = this.#tools;
      let proposal: StoredProposal | undefined;
      const stored = (): StoredProposal => {
        proposal ??= store.proposals.create({ agent_id: USER, summary, head: checkout.head(), doubt: null }, []);
        return proposal;
      };
      const outcome = await this.#apply(session, {
        changes,
        markers: false,
        saves: true,
        check: (planned) => {
          if (planned.every(changesNothing)) throw new RemoraError("nothing_to_do", "That has been done already.");
        },
        record: (applied) =>
          store.proposals.decide(stored(), "accepted", { changes: applied.filter((each) => !changesNothing(each)) }),
        retract: () => store.proposals.decide(stored(), "rejected"),
      });
      return this.#conclude(stored().id, outcome);
    });
  }

  /** Replaces a pending proposal's edit of these files, and gives the edits that they had. */
  revise(id: string, files: RevisedFile[]): Promise<RevisedFile[]> {
    return this.#decisions.run(() => {
      const { proposals } = this.#tools.store;
      const proposal = proposals.get(id);
      if (proposal.status !== "pending") throw wrongStatus(proposal, "changed");
      const { revised, replaced } = planRevision(proposals.changes(id, { withDropped: true }), files);
      proposals.revise(id, revised);
      this.#announce(id);
      return replaced;
    });
  }

  /** Without an id, it passes over the proposals that the user has been told are not there, if they still are not. */
  undo(session: Session, id: string | undefined): Promise<Applied> {
    return this.#decisions.run(async () => {
      const { proposals } = this.#tools.store;
      if (id) return this.#undo(session, proposals.get(id));
      const accepted = proposals.accepted();
      for (const [index, proposal] of accepted.entries()) {
        try {
          return await this.#undo(session, proposal);
        } catch (error) {
          const earlier = accepted[index + 1];
          if (!(error instanceof EditNotThere && error.isWhollyAbsent) || !earlier) throw error;
          if (this.#toldAbsent.has(proposal.id)) continue;
          this.#toldAbsent.add(proposal.id);
          throw new RemoraError(
            error.code,
            `${error.message} Undo again to take back the one before it: ${earlier.summary}`,
          );
        }
      }
      throw new RemoraError("unknown_proposal", "No proposal has been accepted, so there is nothing to undo.");
    });
  }

  reject(id: string, reason: string | undefined): Promise<Proposal> {
    return this.#decisions.run(() => {
      const { store } = this.#tools;
      const proposal = store.proposals.get(id);
      if (proposal.status === "rejected") return summaryOf(proposal);
      if (proposal.status !== "pending") throw wrongStatus(proposal, "rejected");
      const authors = store.proposals
        .changes(id)
        .flatMap(({ credits, whole }) => (whole ? proposal.agent_id : credits.map((credit) => credit.id)));
      const content = `I rejected your edit${reason?.trim() ? `: ${reason}` : "."}`;
      store.db.durably(() => {
        store.proposals.decide(proposal, "rejected", { reason });
        for (const author of new Set(authors)) {
          store.memory.say(author, { role: "user", content });
        }
      });
      return this.#announce(id);
    });
  }

  /** A proposal that was accepted into a buffer gets its Jujutsu change once that buffer is saved. */
  async commitSaved(): Promise<void> {
    if (this.#tools.store.proposals.dueForJujutsu().length === 0) return;
    for (const message of await this.#decisions.run(() => commitToJujutsu(this.#tools))) this.#tools.notice(message);
  }

  idle(): Promise<void> {
    return this.#decisions.run(() => {});
  }

  async #undo(session: Session, proposal: StoredProposal): Promise<Applied> {
    const { store, checkout } = this.#tools;
    if (proposal.status !== "accepted") throw wrongStatus(proposal, "undone");
    if (store.proposals.isTrimmed(proposal.id)) throw tooOld(proposal.id, "undone");
    const changes = store.proposals.changes(proposal.id);
    for (const { path, credits } of changes) this.#credits.set(path, credits);
    let lacking: string[] = [];
    const outcome = await this.#apply(session, {
      changes: changes.map(undoOf),
      ...(proposal.agent_id === USER && { saves: true }),
      markers: false,
      check: (planned) => {
        lacking = pathsThatLack(changes, planned);
        // On its own branch, the user has taken a part back by hand. On another, the rest is still to be undone there.
        const isElsewhere = lacking.length > 0 && proposal.head !== checkout.head();
        const isWhollyAbsent = lacking.length === changes.length;
        if (isElsewhere || isWhollyAbsent) throw new EditNotThere(proposal, lacking, isWhollyAbsent);
      },
      record: () => {
        store.proposals.decide(proposal, "undone");
        for (const change of changes) this.#restoreSuspects(change);
      },
      retract: () => store.proposals.decide(proposal, "accepted"),
    });
    const files = outcome.files.filter(({ path }) => !lacking.includes(path));
    const notices = [...outcome.notices, ...lacking.map((path) => `${path} no longer had the edit.`)];
    for (const change of changes) this.#undone.set(change.path, change);
    const applied = await this.#conclude(proposal.id, { files, notices });
    // The index may have read an editor's saves before the broken uses were back.
    const saved = savedPaths(outcome.files);
    this.noteCommit(saved);
    if (saved.length > 0 && !checkout.isMidOperation()) await this.#indexer.review();
    return applied;
  }

  #apply(
    session: Session,
    application: Omit<Application, "session" | "others" | "saves"> & { saves?: boolean },
  ): Promise<Outcome> {
    const { store, checkout, parser } = this.#tools;
    const others = [...this.#sessions].filter((other) => other !== session);
    // One file is left unsaved for the user to look at. Several are saved together, so that tests never see half.
    const saves = application.saves ?? application.changes.length > 1;
    const staging = new Staging(store.staged, checkout);
    return applyChanges({ checkout, parser, staging }, { ...application, session, others, saves });
  }

  #restoreSuspects({ credits }: FileChange): void {
    this.#tools.store.suspects.restore(credits.flatMap(({ suspects = [] }) => suspects));
  }

  async #conclude(id: string, { files, notices }: Outcome): Promise<Applied> {
    const { status } = this.#announce(id);
    const saved = savedPaths(files);
    // The files have changed whatever becomes of the index.
    if (saved.length > 0) await this.#indexer.sync(saved).catch(() => {});
    return { proposal_id: id, status, files, notices: [...notices, ...(await commitToJujutsu(this.#tools))] };
  }

  #reasonForReview({ head, doubt }: StoredProposal, path: string, text: string): string | null {
    const { checkout } = this.#tools;
    if (hasConflictMarkers(text)) return `${path} has conflict markers, so the edit waits for your review.`;
    const hasSwitched = head !== checkout.head() || checkout.isMidOperation();
    return hasSwitched ? "The branch has changed or a merge is under way, so the edit waits for your review." : doubt;
  }

  #announce(id: string): Proposal {
    const proposal = summaryOf(this.#tools.store.proposals.get(id));
    this.#tools.notify("proposal.updated", proposal);
    return proposal;
  }
}

/** The files that an accepted proposal changed, and that its undo would leave as they are. */
function pathsThatLack(accepted: FileChange[], undoing: FileChange[]): string[] {
  const changed = new Set(accepted.filter((change) => !changesNothing(change)).map(({ path }) => path));
  return undoing.filter((change) => changed.has(change.path) && changesNothing(change)).map(({ path }) => path);
}

/** The refusal of an undo, because all or a part of the edit is missing. */
class EditNotThere extends RemoraError {
  readonly isWhollyAbsent: boolean;

  constructor({ id }: Proposal, paths: string[], isWhollyAbsent: boolean) {
    const why = "it was taken back already, or is on another branch";
    super("nothing_to_undo", `Nothing was undone. The edit ${id} is not in ${paths.join(", ")}: ${why}.`);
    this.isWhollyAbsent = isWhollyAbsent;
  }
}

/** A workspace holds only source files, and removes none. */
function isDraftable({ path, whole }: FileChange): boolean {
  return whole?.is !== "removed" && languageOf(path) !== undefined;
}

function savedPaths(files: Applied["files"]): string[] {
  return files.filter(({ saved }) => saved).map(({ path }) => path);
}

function summaryOf({ head: _head, doubt: _doubt, ...proposal }: StoredProposal): Proposal {
  return proposal;
}

function onWire({ path, content, credits, whole }: FileChange): Change {
  return { path, content, agents: credits.map(({ id }) => id), ...(whole?.is === "created" && { created: true }) };
}

function tooOld(id: string, wanted: string): RemoraError {
  const why = `Only the last ${KEPT_WHOLE.accepted} accepted proposals keep their whole files`;
  return new RemoraError(
    "proposal_trimmed",
    `${why}, so ${id} cannot be ${wanted}. \`remora proposals ${id}\` still shows its edit.`,
  );
}

function wrongStatus({ id, status }: Proposal, wanted: string): RemoraError {
  const advice = status === "accepted" ? ` \`remora undo ${id}\` takes it back.` : "";
  return new RemoraError("proposal_decided", `Proposal ${id} is ${status}, so it cannot be ${wanted}.${advice}`);
}
