import type { Config } from "@remora/protocol";
import { type AgentStatus, RemoraError } from "@remora/protocol";
import { Gate } from "../gate.ts";
import type { Notify } from "../notify.ts";
import type { Store } from "../store/store.ts";

interface Needs {
  store: Pick<Store, "memory">;
  config(): Config;
  notify: Notify;
  closing: AbortSignal;
}

interface Lane {
  gate: Gate;
  turns: number;
  isRunning: boolean;
}

/** Gives each agent one turn at a time, a few agents at once, and each turn a deadline. */
export class Scheduler {
  readonly #needs: Needs;
  readonly #slots: Gate;
  readonly #lanes = new Map<string, Lane>();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#slots = new Gate(needs.config().swarm.parallel_turns);
  }

  /** How many agents are queued or running. */
  get size(): number {
    return this.#lanes.size;
  }

  status = (agentId: string): AgentStatus | undefined => {
    const lane = this.#lanes.get(agentId);
    return lane && (lane.isRunning ? "RUNNING" : "QUEUED");
  };

  async turn(agentId: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const lane = this.#lanes.get(agentId) ?? { gate: new Gate(), turns: 0, isRunning: false };
    this.#lanes.set(agentId, lane);
    if (++lane.turns === 1) this.#announce(agentId);
    try {
      await lane.gate.run(() => this.#slots.run(() => this.#run(agentId, lane, signal, work), signal), signal);
    } finally {
      if (--lane.turns === 0) this.#lanes.delete(agentId);
      this.#announce(agentId);
    }
  }

  async #run(
    agentId: string,
    lane: Lane,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const seconds = this.#needs.config().swarm.turn_seconds;
    const turn = new AbortController();
    const timeout = new RemoraError(
      "timeout",
      `The turn took more than ${seconds} s and was stopped. swarm.turn_seconds sets that limit.`,
    );
    const timer = setTimeout(() => turn.abort(timeout), Math.min(seconds * 1000, 2 ** 31 - 1));
    const cancel = (): void => turn.abort(signal.reason);
    signal.addEventListener("abort", cancel);
    lane.isRunning = true;
    this.#announce(agentId);
    try {
      await work(turn.signal);
    } catch (error) {
      throw turn.signal.aborted ? turn.signal.reason : error;
    } finally {
      lane.isRunning = false;
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    }
  }

  #announce(agent_id: string): void {
    const { store, notify, closing } = this.#needs;
    if (closing.aborted) return;
    const status = this.status(agent_id) ?? (store.memory.activity(agent_id)?.question ? "WAITING" : "DORMANT");
    notify("agent.status_changed", { agent_id, status });
  }
}
