import type { Registry } from "@remora/registry";

/** After this long, the feedback hook has died or its agent has ended it. */
const VERDICT_MS = 10_000;

interface Doubt {
  /** A stop that waits for its verdict. */
  waiting?: { show(): void; timer: NodeJS.Timeout };
  /** Until when a stop that has yet to arrive is the one that was held. */
  heldUntil?: number;
}

/**
 * Keeps `done` out of the bar while the feedback hook may still hold a stop. The two hooks run side by side and the
 * status hook is faster, so feedback says beforehand which agents' stops are in doubt. All others show at once.
 */
export class Holds {
  readonly #doubts = new Map<string, Doubt>();
  /** The agents that hold a connection, by their process. */
  readonly connected = new Map<number, string>();

  constructor(registry: Registry) {
    registry.onChange(({ id, after }) => {
      if (after) return;
      this.resume(id);
      this.#doubts.delete(id);
      for (const [pid, known] of this.connected) if (known === id) this.connected.delete(pid);
    });
  }

  /** An agent has stopped. `show` runs once that is known to be final, which is usually at once. */
  stop(id: string | undefined, show: () => void): void {
    const doubt = this.#doubts.get(id ?? "");
    if (!id || !doubt) return void show();
    const wasHeld = (doubt.heldUntil ?? 0) > Date.now();
    this.resume(id);
    this.#doubts.set(
      id,
      wasHeld ? {} : { waiting: { show, timer: setTimeout(() => this.take(id, "let_go"), VERDICT_MS) } },
    );
  }

  /** The agent has done something newer, so a stop that still waits is over. */
  resume(id: string | undefined): void {
    const doubt = this.#doubts.get(id ?? "");
    clearTimeout(doubt?.waiting?.timer);
    if (doubt) doubt.waiting = undefined;
  }

  take(id: string, verdict: "in_doubt" | "held" | "let_go"): void {
    const { waiting } = this.#doubts.get(id) ?? {};
    this.resume(id);
    if (verdict === "let_go") {
      this.#doubts.delete(id);
      waiting?.show();
    } else {
      this.#doubts.set(id, verdict === "held" && !waiting ? { heldUntil: Date.now() + VERDICT_MS } : {});
    }
  }
}
