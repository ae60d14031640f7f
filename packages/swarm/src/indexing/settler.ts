import { planMoves } from "../analysis/identity/plan-moves.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { labelOf } from "../analysis/model/selector.ts";
import type { Context } from "../context.ts";
import { recordRipples, reviewRipples } from "../mail/ripples.ts";
import type { EdgeRow } from "../store/edge-table.ts";
import { breathe } from "./breathe.ts";
import type { AgentChange } from "./commit-file.ts";
import { type LinkJob, linkFiles } from "./linker.ts";

/** The longest that linking keeps the main thread from requests, give or take one file. */
const SLICE_MS = 2;

/** Does what follows from committed files, in the order that each step needs: moves, then edges, then mail. */
export class Settler {
  readonly #context: Context;
  readonly #onMove: (paths: string[]) => void;
  /** The files committed since the last settling. Undefined when any may have been, as after a crash. */
  #committed: Set<string> | undefined;
  /** A file has been committed since linking began, so the edges on their way may be wrong. */
  #isStale = false;

  constructor(context: Context, onMove: (paths: string[]) => void) {
    this.#context = context;
    this.#onMove = onMove;
  }

  noteCommit(paths: string[] | "unknown"): void {
    if (paths === "unknown") this.#committed = undefined;
    else for (const path of paths) this.#committed?.add(path);
    this.#isStale = true;
  }

  async settle(onSlice: () => void): Promise<void> {
    const { store, closing } = this.#context;
    const linked = new Set<string>();
    for (;;) {
      closing.throwIfAborted();
      this.#settleMoves();
      const jobs = store.edges.unlinked();
      if (jobs.length === 0) break;
      await this.#link(jobs, linked, onSlice);
    }
    store.db.transaction(() => this.#settleMail(this.#committed ? linked : "all"));
    this.#committed = new Set();
  }

  /** Joins agents that vanished to those that appeared, where they are the same. */
  #settleMoves(): void {
    const { store, notify } = this.#context;
    const { appeared, moves } = store.db.bulk(() => {
      const appeared = this.#take("appeared");
      const moves = planMoves([...appeared, ...this.#take("returned"), ...this.#take("vanished")], {
        now: store.now(),
        lookalikes: (agent) => store.agents.moversLike(agent),
        everIn: (path) => store.agents.everIn(path),
      });
      for (const { orphan, newcomer } of moves) {
        store.notes.follow(orphan, newcomer);
        store.agents.merge(orphan, newcomer);
      }
      return { appeared, moves };
    });
    if (moves.length > 0) this.#onMove([...new Set(moves.map(({ newcomer }) => newcomer.path))]);
    const merged = new Set(moves.map(({ newcomer }) => newcomer.id));
    for (const { id, orphaned } of appeared) {
      if (orphaned === null && !merged.has(id)) notify("swarm.agent_spawned", { agent_id: id });
    }
  }

  /** Stores these files' edges, unless a commit cuts it short. */
  async #link(jobs: LinkJob[], linked: Set<string>, onSlice: () => void): Promise<void> {
    const { store, checkout, closing } = this.#context;
    this.#isStale = false;
    let sliceEnd = performance.now() + SLICE_MS;
    for await (const { id, path, edges, lookups } of linkFiles(checkout.root, store.db, jobs, closing)) {
      if (performance.now() > sliceEnd) {
        if (linked.size > 50) onSlice();
        await breathe();
        sliceEnd = performance.now() + SLICE_MS;
      }
      if (this.#isStale || closing.aborted) return;
      store.db.bulk(() => {
        const lost = store.edges.replace(id, JSON.parse(edges), lookups).filter((edge) => edge.certain);
        if (lost.length > 0) this.#noteLostExports(path, lost);
      });
      linked.add(path);
    }
  }

  /** When an untouched file loses edges to agents that are still there, an export or a re-export went away. */
  #noteLostExports(path: string, lost: EdgeRow[]): void {
    const { store } = this.#context;
    const committed = this.#committed;
    // In a large batch, or beside a file that does not parse, the cause is anyone's guess.
    if (!committed || committed.size > 20 || committed.has(path) || store.flag("seeded")) return;
    if ([...committed].map((each) => store.files.get(each)).some((file) => file?.errorLine || file?.skipped)) return;
    for (const edge of lost) {
      const target = store.agents.get(edge.toId);
      if (target?.orphaned === null && target.type !== "method") recordRipples(store, target, [edge]);
    }
  }

  #settleMail(linked: ReadonlySet<string> | "all"): void {
    const { store, checkout } = this.#context;
    const notified = new Map<string, Set<string>>();
    const count = (path: string, id: string): unknown => notified.set(path, (notified.get(path) ?? new Set()).add(id));

    const byOthers = new Set(this.#take("edited"));
    const changed = [...this.#take("rewritten"), ...byOthers].filter((agent) => agent.orphaned === null);
    for (const agent of changed) {
      const content = { type: "file_changed" as const, summary: `${labelOf(agent)} was edited`, path: agent.path };
      // An edit can make a note untrue, which is worth a look. Any other is only for the agent's next turn.
      const read = !byOthers.has(agent) || store.notes.of(agent).length === 0;
      const mail = { from_agent: "system", from_name: "system", action: "notify" as const, content };
      store.events.deliver(agent.id, mail, { topic: "file_changed", read });
      count(agent.path, agent.id);
    }

    const edited = new Set(changed.map(({ id }) => id));
    for (const { path, callerId } of reviewRipples(store, checkout, linked, edited)) count(path, callerId);
    for (const [path, ids] of notified) store.files.setNotified(path, ids.size);
  }

  #take(change: AgentChange): CodeAgent[] {
    const { db, agents } = this.#context.store;
    const ids = db.column<string>("DELETE FROM unsettled WHERE change = ? RETURNING agentId", change);
    return ids.flatMap((id) => agents.get(id) ?? []);
  }
}
