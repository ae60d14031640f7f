// Keeps one worktree's clashes fairly current, without making an agent wait for them.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Clash } from "@remora/protocol/internal";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { breathe } from "../breathe.ts";
import type { Checkout } from "../files/checkout.ts";
import { hashOf } from "../files/source-file.ts";
import { ClashLooks, type Look } from "../store/clash-looks.ts";

/** People change worktrees too, and no hook tells of that. */
const STALE_MS = 20_000;
/** After a search, none follows for this many times as long as it took. */
const REST_FACTOR = 4;
/** The rest after a search that failed, or whose process ended first. */
const UNFINISHED_REST_MS = 60_000;
/** In a host, the hook that asked gets its answer and ends first. */
const HEAD_START_MS = 100;

export interface ClashWatchParts {
  checkout: Checkout;
  env: NodeJS.ProcessEnv;
  parser: SourceParser;
  /** The repository's looks are kept beside it. */
  sessionsPath: string;
  /** Only a host has it. It resolves when nobody waits for an answer, and then nobody waits for a search either. */
  giveWay?: () => Promise<void>;
}

export class ClashWatch {
  readonly #parts: ClashWatchParts;
  readonly #looks: ClashLooks;
  readonly #closing = new AbortController();
  #changedAt = 0;
  #search: Promise<void> | undefined;
  #steps: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: ClashWatchParts) {
    this.#parts = parts;
    const name = `clashes-${hashOf(parts.checkout.commonDir ?? "")}.db`;
    this.#looks = new ClashLooks(join(dirname(parts.sessionsPath), name));
  }

  /**
   * The clashes that are known of this worktree, whose agent last changed it at `changedAt`. If they are out of date
   * it starts a search, and outside a host gives that half of the time until the `deadline`.
   */
  async known(changedAt: number, deadline = 0): Promise<Clash[]> {
    if (!this.#parts.checkout.hasOtherWorktrees()) return [];
    this.#changedAt = Math.max(this.#changedAt, changedAt);
    const search = this.#searchIfDue();
    if (search && !this.#parts.giveWay)
      await Promise.race([search, sleep(Math.max(deadline - Date.now(), 0) / 2, undefined, { ref: false })]);
    return latestClashes(this.#looks.all(), this.#parts.checkout.root).filter(
      ({ a_root, b_root }) => existsSync(a_root) && existsSync(b_root),
    );
  }

  /** Resolves once the step under way has removed its temporary files. */
  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#timer);
    this.#looks.close();
    await this.#steps;
  }

  /** Gives the search if it starts one now. */
  #searchIfDue(): Promise<void> | undefined {
    if (this.#search || this.#closing.signal.aborted) return undefined;
    const { root } = this.#parts.checkout;
    const last = this.#looks.all().find((look) => look.root === root) ?? { root, time: 0, restsUntil: 0, clashes: [] };
    const now = Date.now();
    if (last.time >= this.#changedAt && now - last.time < STALE_MS) return undefined;
    if (now < last.restsUntil) {
      this.#retryIn(last.restsUntil - now);
      return undefined;
    }
    // Feedback is silent about its failures, and `remora clashes` names the cause.
    this.#search = this.#look(last)
      .catch(() => {})
      .finally(() => {
        this.#search = undefined;
        if (this.#changedAt > now) this.#retryIn(0);
      });
    return this.#search;
  }

  /** An agent's last edit concerns the other worktrees, even if it uses no tool again. */
  #retryIn(ms: number): void {
    clearTimeout(this.#timer);
    const retry = async (): Promise<void> => this.#searchIfDue();
    this.#timer = setTimeout(() => retry().catch(() => {}), ms).unref();
  }

  async #look(last: Look): Promise<void> {
    const { checkout, env, parser, giveWay } = this.#parts;
    const { root } = checkout;
    const { signal } = this.#closing;
    if (giveWay) await sleep(HEAD_START_MS, undefined, { signal });
    this.#looks.put({ ...last, restsUntil: Date.now() + UNFINISHED_REST_MS });
    const { findClashes } = await import("../files/find-clashes.ts");
    const time = Date.now();
    const { clashes } = await findClashes({ root, env, onlyOwn: true, parser, pace: (step) => this.#inTurn(step) });
    signal.throwIfAborted();
    const now = Date.now();
    this.#looks.put({ root, time, restsUntil: now + (now - time) * REST_FACTOR, clashes });
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.#steps.then(async () => {
      await (this.#parts.giveWay ?? breathe)();
      this.#closing.signal.throwIfAborted();
      return step();
    });
    this.#steps = result.catch(() => {});
    return result;
  }
}

/** The clashes of `root`. Of two worktrees, the one that looked later knows best. */
function latestClashes(looks: Look[], root: string): Clash[] {
  const latestFirst = looks.toSorted((one, other) => other.time - one.time);
  return looks.flatMap((look) =>
    look.clashes.filter(({ a_root, b_root }) => {
      const pair = [a_root, b_root];
      return pair.includes(root) && latestFirst.find((each) => pair.includes(each.root)) === look;
    }),
  );
}
