import type { Config } from "@remora/protocol";
import { errorMessage } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { labelOf } from "../analysis/model/selector.ts";
import type { Store } from "../store/store.ts";

/** Lets a burst of saves end before any turn starts. */
const DELAY_MS = 2000;
const HOUR_SECONDS = 3600;

interface Needs {
  store: Pick<Store, "agents" | "events" | "now">;
  config(): Config;
  notice(message: string): void;
  closing: AbortSignal;
}

/** With `swarm.poll`, runs agents that have unread mail, one at a time. Their edits wait for review. */
export class Poll {
  readonly #needs: Needs;
  readonly #run: (agent: CodeAgent) => Promise<unknown>;
  readonly #isBusy: (agentId: string) => unknown;
  #timer: NodeJS.Timeout | undefined;
  #isRunning = false;
  #tried: string[] = [];

  constructor(needs: Needs, isBusy: (agentId: string) => unknown, run: (agent: CodeAgent) => Promise<unknown>) {
    this.#needs = needs;
    this.#isBusy = isBusy;
    this.#run = run;
  }

  /** Call it when mail may have arrived. */
  nudge(delayMs = DELAY_MS): void {
    if (!this.#needs.config().swarm.poll || this.#isRunning || this.#needs.closing.aborted) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#drain(), delayMs).unref();
  }

  async #drain(): Promise<void> {
    const { store, closing, notice } = this.#needs;
    let pause: number | undefined;
    this.#isRunning = true;
    try {
      for (let agent = this.#next(); agent; agent = this.#next()) {
        // The turns are counted in the log, so that a restart does not lift the cap.
        const recent = store.events.timesOf("poll", store.now() - HOUR_SECONDS);
        const cap = this.#needs.config().swarm.poll_turns_per_hour;
        if (recent.length >= cap) {
          notice(`Background turns have reached their cap of ${cap} an hour (swarm.poll_turns_per_hour).`);
          pause = ((recent[0] ?? 0) + HOUR_SECONDS + 1 - store.now()) * 1000;
          break;
        }
        const { id } = agent;
        this.#tried = [...this.#tried.filter((other) => other !== id).slice(-cap), id];
        store.events.append("poll", agent.id, {});
        const label = labelOf(agent);
        await this.#run(agent).catch((error) => Promise.reject(new Error(`${label}: ${errorMessage(error)}`)));
      }
    } catch (error) {
      if (!closing.aborted)
        notice(`A background turn failed, so the rest wait for the next mail. ${errorMessage(error)}`);
    }
    this.#isRunning = false;
    if (pause) this.nudge(pause);
  }

  #next(): CodeAgent | undefined {
    const { store, config, closing } = this.#needs;
    if (!config().swarm.poll || closing.aborted) return undefined;
    const owners = store.events.awaitingTurn().filter((id) => !this.#isBusy(id));
    // The one tried last goes last, so that an agent whose turn always fails does not starve the rest.
    owners.sort((a, b) => this.#tried.indexOf(a) - this.#tried.indexOf(b));
    return owners.map((id) => store.agents.get(id)).find((agent) => agent?.orphaned === null);
  }
}
