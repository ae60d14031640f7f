import { type Applied, RemoraError } from "@remora/protocol";
import type { ChangeList, MadeChanges, RevisedFile } from "@remora/protocol/internal";
import { distinct } from "../analysis/impact/impact.ts";
import { report } from "../analysis/impact/report.ts";
import type { Descriptor } from "../analysis/languages/descriptor.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Languages } from "../analysis/model/language.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { ChangedFile } from "../analysis/review/pieces.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { encodeLike } from "../analysis/text/text-format.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import { headOf } from "../files/revision-range.ts";
import { storedFile } from "../files/revisions.ts";
import { Gate } from "../gate.ts";
import type { Forecast } from "../proposals/forecast.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { FileChange } from "../store/proposal-table.ts";
import type { SessionRecords } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";
import { describeRound } from "./describe-round.ts";
import { type Origin, ofProposal, ofSession, sinceRevision } from "./origins.ts";
import { openRound, type Round, takeOut } from "./round.ts";

const REMEMBERED_REVIEWS = 20;

interface Tools {
  store: Pick<Store, "agents" | "notesOf" | "proposals">;
  checkout: Checkout;
  parser: SourceParser;
  languages: Languages<Descriptor>;
  terminalSessions: SessionRecords;
  proposals: Proposals;
  forecast: Forecast;
}

/** What the user has done in one review. It lasts as long as the host. */
interface Progress {
  /** By path, the edit from a file's older text to the one that has been seen. */
  seen: Map<string, ChangedFile>;
  /** What was left of a session's changes after each revert. `records` says which state of the session that was. */
  reverts: { proposalId: string; records: string; left: ChangedFile[] }[];
}

/** Lists changes for review, and takes some back. Whatever it changes, it changes through a proposal. */
export class Reviews {
  readonly #tools: Tools;
  readonly #progress = new Map<string, Progress>();
  /** A list that is asked for right after a mark must know of it. */
  readonly #steps = new Gate();

  constructor(tools: Tools) {
    this.#tools = tools;
  }

  /** The terminal agents' sessions that have something to review, latest first. */
  sessions() {
    const withChanges = this.#tools.terminalSessions.all().filter(({ turns }) => turns > 0);
    return withChanges.map(({ id, agent, pane, server, turns, updatedAt }) => {
      return { id, agent, pane, server, turns, updated_at: Math.floor(updatedAt / 1000) };
    });
  }

  /** Seeing a change mends nothing, and nor does a new turn. So what those left broken is listed too. */
  list(source: MadeChanges): Promise<ChangeList> {
    return this.#steps.run(async () => {
      const round = await this.#round(source);
      const origins = [round.origin];
      if (
        "scope" in source &&
        source.scope === "turn" &&
        this.#tools.terminalSessions.get(source.session_id)?.turns !== 1
      )
        origins.push(await this.#origin({ ...source, scope: "session" }));
      const reports = await Promise.all(
        origins.map(({ pair, now }) => report({ ...pair, after: now ?? pair.after }, round.tools)),
      );
      const broken = new Map(
        reports.flatMap((each) => each.broken.map((use) => [`${use.path}:${use.line}:${use.column}`, use] as const)),
      );
      const verdict = { broken: [...broken.values()], unchecked: distinct(reports.flatMap((each) => each.unchecked)) };
      return describeRound(round, verdict, (agents) => this.#notesOf(agents));
    });
  }

  see(source: MadeChanges, ids: string[]): Promise<void> {
    return this.#steps.run(async () => {
      const { origin, list, changes } = await this.#round(source);
      const unseen = [...changes].flatMap(([id, { pieceId }]) => (ids.includes(id) ? [] : pieceId));
      const seen = new Map([...list.files, ...list.difference.without(unseen)].map(({ path, after }) => [path, after]));
      const olds = await origin.pair.before.read([...seen.keys()]);
      for (const [at, [path, after]] of [...seen].entries())
        this.#progressOf(origin.key).seen.set(path, { path, before: olds[at]?.text, after });
    });
  }

  forget(source: MadeChanges): Promise<void> {
    return this.#steps.run(async () => this.#progressOf((await this.#origin(source)).key).seen.clear());
  }

  revert(session: Session, source: MadeChanges, ids: string[]): Promise<Applied> {
    return this.#steps.run(async () => {
      const round = await this.#round(source);
      const { origin } = round;
      const records = this.#recordsOf(source);
      const { edits, chosen, along } = await takeOut(round, ids);
      const changes: FileChange[] = [];
      for (const edit of edits) changes.push(await this.#asChange(edit, origin));
      const names = new Set(chosen.map(({ name, path }) => (chosen.length > 1 ? path : name)));
      const applied = await this.#tools.proposals.applyOwn(session, `Revert ${[...names].join(", ")}`, changes);
      if (records) {
        const olds = await origin.pair.before.read(edits.map(({ path }) => path));
        const left = edits.map(({ path, after }, at) => ({ path, before: olds[at]?.text, after }));
        this.#progressOf(origin.key).reverts.push({ proposalId: applied.proposal_id, records, left });
      }
      const notices = along.length > 0 ? [`That took ${along.join(", ")} back too.`] : [];
      return { ...applied, notices: [...notices, ...applied.notices] };
    });
  }

  async listProposal(session: Session, id: string): Promise<ChangeList> {
    const { checkout, proposals, forecast } = this.#tools;
    const detail = await proposals.detail(session, id);
    const round = await openRound(await ofProposal(checkout, detail), this.#tools);
    const verdict = await forecast.report(proposals.reopen(session, id));
    const list = describeRound(round, verdict, (agents) => this.#notesOf(agents));
    return {
      ...list,
      files: detail.changes.map(({ path, current, merged }) => ({ path, text: merged, base: current })),
      warnings: detail.needs_review ? [detail.needs_review] : [],
    };
  }

  async drop(session: Session, id: string, ids: string[]): Promise<RevisedFile[]> {
    const { checkout, proposals } = this.#tools;
    const round = await openRound(await ofProposal(checkout, await proposals.detail(session, id)), this.#tools);
    const { edits } = await takeOut(round, ids);
    const baseOf = (path: string): string => round.list.files.find((file) => file.path === path)?.before ?? "";
    const files = edits.map(({ path, after = "" }) => ({ path, base: baseOf(path), content: after }));
    return proposals.revise(id, files);
  }

  async #round(source: MadeChanges): Promise<Round> {
    const origin = await this.#origin(source);
    return openRound(origin, this.#tools, [...this.#progressOf(origin.key).seen.values()]);
  }

  async #origin(source: MadeChanges): Promise<Origin> {
    const { checkout, terminalSessions, store } = this.#tools;
    if (!("session_id" in source)) return sinceRevision(checkout, source.base);
    const { session_id: id, scope } = source;
    const turns = terminalSessions.get(id)?.turns;
    if (turns === undefined) throw new RemoraError("unknown_session", `There is no record of the session ${id} here.`);
    const key = scope === "turn" ? `${id} turn ${turns}` : id;
    const files = new Map<string, ChangedFile>();
    for (const { path, before, after } of terminalSessions.changes(id, scope))
      files.set(path, { path, before: before ?? undefined, after: after ?? undefined });
    const now = this.#recordsOf(source);
    for (const { proposalId, records, left } of this.#progressOf(key).reverts) {
      const holds = records === now && store.proposals.get(proposalId).status === "accepted";
      for (const file of holds ? left : []) files.set(file.path, file);
    }
    return ofSession(this.#tools, key, [...files.values()]);
  }

  #recordsOf(source: MadeChanges): string | undefined {
    if (!("session_id" in source)) return undefined;
    return JSON.stringify(this.#tools.terminalSessions.get(source.session_id)?.changes[source.scope]);
  }

  #notesOf(agents: CodeAgent[]): string[] {
    const { store } = this.#tools;
    const owners = [...new Set(agents.map(selectorOf))].flatMap((selector) => store.agents.at(selector) ?? []);
    return [...new Set(owners.flatMap((owner) => store.notesOf(owner).map(({ text }) => text)))];
  }

  /** A file that comes back gets the encoding, line ends and mode that git has for it. */
  async #asChange({ path, before, after }: ChangedFile, origin: Origin): Promise<FileChange> {
    const { checkout } = this.#tools;
    const change = { path, base: before ?? "", content: after ?? "", credits: [] };
    if (after === undefined) return { ...change, whole: { is: "removed" } };
    if (before !== undefined) return change;
    const revision = origin.tree ? { tree: origin.tree } : await headOf(checkout);
    const stored = revision === "empty" ? undefined : await storedFile(checkout, revision.tree, path);
    const bytes = stored && encodeLike(stored.bytes, after, path).toString("base64");
    return { ...change, whole: { is: "created", bytes, mode: stored?.mode } };
  }

  #progressOf(key: string): Progress {
    const progress = this.#progress.get(key) ?? { seen: new Map(), reverts: [] };
    this.#progress.delete(key);
    this.#progress.set(key, progress);
    for (const oldest of [...this.#progress.keys()].slice(0, -REMEMBERED_REVIEWS)) this.#progress.delete(oldest);
    return progress;
  }
}
