import { errorMessage } from "@remora/protocol";
import { breathe } from "../breathe.ts";
import type { Checkout } from "../files/checkout.ts";
import { discardRemovedWorktrees } from "../store/discard.ts";
import { pruneIndex } from "../store/prune.ts";
import type { Store } from "../store/store.ts";

/** A start has its own work to do first. After that, work is left to gather for a while. */
const DELAY_MS = { first: 10_000, later: 5 * 60_000 };

interface Needs {
  store: Store;
  checkout: Checkout;
  /** Whether files are being indexed or a turn is running. Either may need an id that is about to go. */
  isBusy(): boolean;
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
    const { store, checkout, isBusy, notice, closing } = this.#needs;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (isBusy()) return this.nudge(DELAY_MS.first);
    try {
      pruneIndex(store.db, store.notes.agentIds(), store.now());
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
