import { compare } from "../analysis/impact/compare.ts";
import { findSuspects } from "../analysis/impact/find-suspects.ts";
import { judge, type Verdict } from "../analysis/impact/judge.ts";
import { SiteFinder } from "../analysis/impact/sites.ts";
import type { FileFacts } from "../analysis/impact/snapshot.ts";
import type { Suspect } from "../analysis/impact/suspect.ts";
import { labelOf } from "../analysis/model/selector.ts";
import { breathe } from "../breathe.ts";
import type { Checkout } from "../files/checkout.ts";
import { Gate } from "../gate.ts";
import type { Store } from "../store/store.ts";
import type { StoredSuspect } from "../store/suspect-table.ts";
import { IndexSnapshot, type Reach } from "./index-snapshot.ts";
import { dependsOnCommits, planMail, worstOf } from "./plan-mail.ts";

/** A larger change is judged in parts, so that memory does not grow with it. */
const MAX_FILES_AT_ONCE = 300;
/** Requests are answered between this many messages. */
const MAX_EDITS_AT_ONCE = 200;

export type OpenVerdict = Verdict<StoredSuspect>;

/** Has the analyser judge what the index has taken in, and keeps the inboxes true to its verdicts. */
export class Postman {
  readonly #rounds = new Gate();
  readonly #saved = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly checkout: Checkout,
  ) {}

  /** Sends the mail for every text that has been superseded. Until the graph is whole, it needs a `reach`. */
  deliver(reach?: Reach): Promise<void> {
    return this.#rounds.run(async () => {
      const notified = new Notified();
      for (let isDone = false; !isDone; ) isDone = await this.#deliverSome(reach, notified);
      const { pending, db } = this.store;
      const edited = [...new Set([...pending.list("rewritten"), ...pending.list("edited")])];
      while (edited.length > MAX_EDITS_AT_ONCE) {
        db.transaction(() => this.#announceEdits(edited.splice(0, MAX_EDITS_AT_ONCE), notified));
        await breathe();
      }
      db.transaction(() => {
        this.#announceEdits(edited, notified);
        for (const [path, ids] of notified) this.store.files.setNotified(path, ids.size);
      });
    });
  }

  /** During `work`, this file's new text is known to be an editor's, so nothing waits to ask git whether a commit brought it. */
  async asSaved(path: string, work: () => Promise<unknown>): Promise<void> {
    this.#saved.add(path);
    await work().finally(() => this.#saved.delete(path));
  }

  /** Judges everything that is open afresh, and gives what is still broken or cannot be told. */
  review(reach: Reach = { among: [] }): Promise<OpenVerdict[]> {
    return this.#rounds.run(async () => {
      for (;;) {
        const { supersessions } = this.store.pending;
        const verdicts = await judge(this.store.suspects.all(), new IndexSnapshot(this.store, this.checkout, reach));
        const open = await this.#act(verdicts, supersessions, [], new Notified());
        if (open) return open;
      }
    });
  }

  /** Says whether nothing is left. */
  async #deliverSome(given: Reach | undefined, notified: Notified): Promise<boolean> {
    const { store, checkout } = this;
    const { supersessions } = store.pending;
    const olds = store.pending.superseded(MAX_FILES_AT_ONCE);
    const paths = olds.map(({ path }) => path);
    const stale = store.edges.unlinked().map(({ path }) => path);
    const stored = store.suspects.touching([...paths, ...stale]);
    if (olds.length === 0 && stored.length === 0) return true;

    const snapshot = new IndexSnapshot(store, checkout, given ?? { among: this.#concernedBy(olds, stale) });
    const comparison = await snapshot.comparedWith(olds);
    const finders = { before: new SiteFinder(comparison.before), after: new SiteFinder(snapshot) };
    const fresh = await findSuspects(compare(comparison), comparison, finders);
    // A user may have moved out of the changed files, and its record must not be taken for the fresh one.
    const ofMovers = store.suspects.ofUsers([...new Set(fresh.map(({ userId }) => userId))]);
    const verdicts = await judge(withStored(fresh, [...stored, ...ofMovers]), snapshot, finders.after);
    return (await this.#act(verdicts, supersessions, paths, notified)) !== undefined && olds.length < MAX_FILES_AT_ONCE;
  }

  /** A changed outline has marked the files that looked into it as stale. A changed signature is in no outline. */
  #concernedBy(olds: { facts: FileFacts | undefined }[], stale: string[]): string[] {
    const { agents, edges } = this.store;
    const functions = olds.flatMap(({ facts }) => facts?.agents.filter(({ shape }) => shape) ?? []);
    const shapes = new Map(olds.flatMap(({ facts }) => (facts ? agents.shapesIn(facts.path) : [])));
    const changed = functions.filter(({ id, shape }) => shapes.get(id) !== JSON.stringify(shape)).map(({ id }) => id);
    return [...new Set([...stale, ...edges.filesThatMayUse(changed)])];
  }

  /** Stores what follows from verdicts, and gives those that stay open. Undefined if the index has moved meanwhile. */
  async #act(
    verdicts: OpenVerdict[],
    supersessions: number,
    judged: string[],
    notified: Notified,
  ): Promise<OpenVerdict[] | undefined> {
    const { store, checkout } = this;
    const causes = new Set(verdicts.filter(dependsOnCommits).flatMap(causesOf));
    const committed = await checkout.committed(
      [...causes].filter((path) => !(judged.includes(path) && this.#saved.has(path))),
    );
    if (store.pending.supersessions !== supersessions) return undefined;
    return store.db.transaction(() => {
      store.pending.dropSuperseded(judged);
      return verdicts.filter((verdict) => {
        const { suspect } = verdict;
        const { userId, knew } = suspect;
        const user = suspect.announced ? store.agents.get(userId) : undefined;
        const mayReturn = user !== undefined && user.orphaned !== null && user.type !== "import";
        const step = planMail(verdict, {
          mayReturn,
          isCommitted: causesOf(verdict).every((path) => committed.has(path)),
        });
        if (step.action === "forget") {
          store.suspects.delete(suspect);
          store.events.withdraw(userId, knew.id);
          return false;
        }
        store.suspects.put({
          ...suspect,
          announced: step.action === "announce" ? step.content.summary : suspect.announced,
        });
        if (step.action === "keep") return true;
        const from_name = labelOf(store.agents.get(knew.id) ?? knew);
        store.events.deliver(
          userId,
          { from_agent: knew.id, from_name, action: "notify", content: step.content },
          { topic: knew.id },
        );
        notified.add(step.content.path ?? knew.path, userId);
        return true;
      });
    });
  }

  #announceEdits(ids: string[], notified: Notified): void {
    const { pending, agents, events } = this.store;
    const byOthers = new Set(pending.take("edited", ids));
    for (const id of [...pending.take("rewritten", ids), ...byOthers]) {
      const agent = agents.get(id);
      if (agent?.orphaned !== null) continue;
      const content = { type: "file_changed" as const, summary: `${labelOf(agent)} was edited`, path: agent.path };
      // An edit can make a note untrue, which is worth a look. Any other is only for the agent's next turn.
      const read = !byOthers.has(id) || this.store.notesOf(agent).length === 0;
      const mail = { from_agent: "system", from_name: "system", action: "notify" as const, content };
      events.deliver(agent.id, mail, { topic: "file_changed", read });
      notified.add(agent.path, agent.id);
    }
  }
}

/** The files whose change may be the cause: that of what is used, and the user's own if it changed too. */
function causesOf(verdict: OpenVerdict): string[] {
  const { suspect } = verdict;
  const worst = worstOf(verdict);
  return [worst?.target?.path ?? suspect.knew.path, ...(worst && suspect.isAccompanied ? [worst.user.path] : [])];
}

/** The agents that got mail, by the file whose change they heard of. */
class Notified extends Map<string, Set<string>> {
  add(path: string, agentId: string): void {
    this.set(path, (this.get(path) ?? new Set<string>()).add(agentId));
  }
}

/** An earlier record of a use stays, so that repeated changes fold into one message and a revert withdraws it. */
function withStored(fresh: Suspect[], stored: StoredSuspect[]): StoredSuspect[] {
  const keyOf = ({ userId, knew }: Suspect): string => `${userId}\0${knew.id}`;
  const all = new Map(stored.map((suspect) => [keyOf(suspect), suspect]));
  // A name that is missing has one record, though it is known by an id at first and by its selector later.
  const spellings = new Set(stored.flatMap(({ userId, written }) => written.map((word) => `${userId}\0${word}`)));
  for (const suspect of fresh) {
    const earlier = all.get(keyOf(suspect));
    if (earlier) {
      earlier.written = [...new Set([...earlier.written, ...suspect.written])];
      earlier.contract ??= suspect.contract;
      earlier.counterpart ??= suspect.counterpart;
    } else if (suspect.origin === "reached" || !spellings.has(`${suspect.userId}\0${suspect.written[0]}`)) {
      all.set(keyOf(suspect), { ...suspect, announced: null, isDismissed: false });
    }
  }
  return [...all.values()];
}
