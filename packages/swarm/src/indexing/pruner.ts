import { errorMessage } from "@remora/protocol";
import { breathe } from "../breathe.ts";
import type { Checkout } from "../files/checkout.ts";
import { discardRemovedWorktrees } from "../store/discard.ts";
import { pruneIndex } from "../store/prune.ts";
import type { Store } from "../store/store.ts";
import type { Indexer } from "./indexer.ts";

/** A start has its own work to do first. After that, work is left to gather for a while. */
const DELAY_MS = { first: 10_000, later: 5 * 60_000 };

interface Needs {
  store: Store;
  checkout: Checkout;
  indexer: Indexer;
  /** A turn may hold an id that is about to go. */
  isTurnRunning(): boolean;
  notice(message: string): void;
  closing: AbortSignal;
}

/** Keeps what is stored from growing for ever. An idle host has no timer for it. */
export class Pruner {
  readonly #needs: Needs;
  #timer: NodeJS.Timeout | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
    needs.closing.addEventListener("abort", () => clearTimeout(this.#timer));
    this.nudge(DELAY_MS.first);
  }

  /** Something has been stored. */
  nudge(delay = DELAY_MS.later): void {
    if (!this.#needs.closing.aborted) this.#timer ??= setTimeout(() => this.prune(), delay).unref();
  }

  async prune(): Promise<void> {
    const { store, checkout, indexer, isTurnRunning, notice, closing } = this.#needs;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      await indexer.between(() => {
        if (isTurnRunning()) this.nudge();
        else pruneIndex(store.db, store.notes.agentIds(), store.now());
      });
      for (const id of store.proposals.dueForTrimming()) {
        await breathe();
        store.proposals.trim(id);
      }
      if (checkout.commonDir) discardRemovedWorktrees(store.db.path, checkout.commonDir);
    } catch (error) {
      if (!closing.aborted) notice(`Old data could not be pruned: ${errorMessage(error)}`);
    }
  }
}
