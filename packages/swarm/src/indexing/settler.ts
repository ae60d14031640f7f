import { mayHaveMoved, planMoves } from "../analysis/identity/plan-moves.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { breathe, pace } from "../breathe.ts";
import type { Postman } from "../mail/postman.ts";
import type { Notify } from "../notify.ts";
import type { AgentChange } from "../store/pending-table.ts";
import type { Store } from "../store/store.ts";
import { type LinkJob, linkFiles } from "./linker.ts";

/** The longest that settling keeps the main thread from requests, give or take one file. */
const SLICE_MS = 2;
/** Linking fewer files than this is not worth a word of progress. */
const MIN_FILES_FOR_PROGRESS = 50;
const MOVE_CHANGES: AgentChange[] = ["appeared", "returned", "vanished"];

interface Needs {
  root: string;
  store: Store;
  postman: Postman;
  notify: Notify;
  closing: AbortSignal;
  /** Agents of these files have turned out to be others. */
  onMove(paths: string[]): void;
}

/**
 * Does what follows from committed files: moves, then mail, then edges. Mail needs the ids that moves give, and the
 * edges as they were, which say who may be concerned.
 */
export class Settler {
  readonly #needs: Needs;
  /** A file has been committed since this round began, so the edges on their way may be wrong. */
  #isStale = false;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  noteCommit(): void {
    this.#isStale = true;
  }

  async settle(onSlice: () => void): Promise<void> {
    const { store, postman, closing } = this.#needs;
    do {
      closing.throwIfAborted();
      this.#isStale = false;
      await this.#settleMoves();
      if (!this.#isStale) await postman.deliver();
      if (!this.#isStale) await this.#link(store.edges.unlinked(), onSlice);
    } while (this.#isStale);
  }

  /** Joins agents that vanished to those that appeared, where they are the same, unless a commit cuts it short. */
  async #settleMoves(): Promise<void> {
    const { store, notify, onMove, closing } = this.#needs;
    const giveWay = pace(SLICE_MS);
    const pending = MOVE_CHANGES.map((change) => ({ change, ids: store.pending.list(change) }));
    const changed: CodeAgent[] = [];
    const lookalikes = new Map<CodeAgent, CodeAgent[]>();
    const moversLike = store.agents.moverSearch();
    for (const id of pending.flatMap(({ ids }) => ids)) {
      await giveWay();
      closing.throwIfAborted();
      const agent = store.agents.get(id);
      if (!agent) continue;
      changed.push(agent);
      const others = moversLike(agent);
      if (mayHaveMoved(agent, others)) lookalikes.set(agent, others);
    }
    if (this.#isStale) return;

    const moves = planMoves(changed, {
      now: store.now(),
      lookalikes: (agent) => lookalikes.get(agent) ?? [],
      everIn: (path) => store.agents.everIn(path),
    });
    store.db.bulk(() => {
      for (const { change, ids } of pending) store.pending.take(change, ids);
      for (const { orphan, newcomer } of moves) store.notes.follow(orphan, newcomer);
      store.agents.merge(moves);
    });
    if (moves.length > 0) onMove([...new Set(moves.map(({ newcomer }) => newcomer.path))]);
    const spawned = new Set(pending.find(({ change }) => change === "appeared")?.ids);
    for (const { newcomer } of moves) spawned.delete(newcomer.id);
    for (const { id, orphaned } of changed) {
      if (orphaned === null && spawned.delete(id)) notify("swarm.agent_spawned", { agent_id: id });
      await giveWay();
    }
  }

  /** Stores these files' edges, unless a commit cuts it short. */
  async #link(jobs: LinkJob[], onSlice: () => void): Promise<void> {
    const { store, root, closing } = this.#needs;
    let sliceEnd = performance.now() + SLICE_MS;
    for await (const { id, edges, lookups, barrels } of linkFiles(root, store, jobs, closing)) {
      if (performance.now() > sliceEnd) {
        if (jobs.length > MIN_FILES_FOR_PROGRESS) onSlice();
        await breathe();
        sliceEnd = performance.now() + SLICE_MS;
      }
      closing.throwIfAborted();
      if (this.#isStale) return;
      store.db.bulk(() => {
        for (const barrel of barrels) store.edges.replaceBarrel(...barrel);
        store.edges.replace(id, edges, lookups);
      });
    }
    store.db.commitBulk();
  }
}
