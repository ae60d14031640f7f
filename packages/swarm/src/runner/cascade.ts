import type { Config } from "@remora/protocol";
import { errorMessage, type Message, type ModelBackend, RemoraError, type TurnEvent } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { labelOf } from "../analysis/model/selector.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import type { Notify } from "../notify.ts";
import type { Forecast } from "../proposals/forecast.ts";
import { Workspace } from "../proposals/workspace.ts";
import type { Store } from "../store/store.ts";
import type { Scheduler } from "./scheduler.ts";
import { type Job, runTurn, type TurnOutcome } from "./turn.ts";

/** What the turns of every request run on. */
export interface TurnServices {
  store: Store;
  checkout: Checkout;
  parser: SourceParser;
  scheduler: Scheduler;
  backend: ModelBackend;
  config(): Config;
  notify: Notify;
}

export interface CascadeOptions extends TurnServices {
  session: Session;
  forecast: Forecast;
  find(selector: string): Promise<CodeAgent>;
  /** Whether messages wake their recipients, which they do only in a turn that the user started. */
  wakes: boolean;
  signal: AbortSignal;
  /** One that has edits already, for the turns to build on. */
  workspace?: Workspace;
}

/** The turns of one request: those that were asked for, then wave after wave of those that their messages woke. */
export class Cascade {
  readonly workspace: Workspace;
  readonly usage = { input_tokens: 0, output_tokens: 0 };
  readonly notices = new Set<string>();
  readonly done: { agent: CodeAgent; depth: number; outcome: TurnOutcome }[] = [];
  /** Whether work that was asked for is missing, so that the edits may not stand on their own. */
  isIncomplete = false;
  readonly #options: CascadeOptions;
  /** By id, the agents of the next wave, each with the turns that woke it. */
  readonly #next = new Map<string, { job: Job; wakers: Set<Job> }>();
  readonly #involved = new Set<string>();
  readonly #started = new Set<Job>();
  #origin = "";
  #turnsLeft = 0;
  #maxTokens = 0;

  constructor(options: CascadeOptions) {
    this.#options = options;
    this.workspace = options.workspace ?? new Workspace(options.parser, options.store, options.session);
  }

  /** Fails if none of the first turns succeeds, unless work was done before them. Any other failure only leaves the result incomplete. */
  async run(jobs: Job[], { hasWork = false } = {}): Promise<void> {
    const { config, signal } = this.#options;
    const { max_turns, max_tokens } = config().swarm;
    this.#origin = jobs[0]?.agent.id ?? "";
    this.#turnsLeft = (max_turns - 1) * jobs.length;
    this.#maxTokens = max_tokens * jobs.length;
    for (let wave = jobs, depth = 0; wave.length > 0; depth++) {
      const results = await Promise.allSettled(wave.map((job) => this.#take(job, depth)));
      signal.throwIfAborted();
      const failures = new Map<string, string[]>();
      for (const [index, result] of results.entries()) {
        const job = wave[index];
        if (result.status === "fulfilled" || !job) continue;
        if (this.done.length === 0 && !hasWork) throw result.reason;
        const reason = errorMessage(result.reason);
        failures.set(reason, [...(failures.get(reason) ?? []), labelOf(job.agent)]);
      }
      for (const [reason, names] of failures) this.#fallShort(`${names.join(", ")} failed: ${reason}`);
      // A failed turn's edits are left out, so nobody is woken to follow them.
      const failed = new Set(wave.filter((_, index) => results[index]?.status === "rejected"));
      wave = [...this.#next.values()].flatMap(({ job, wakers }) =>
        [...wakers].every((each) => failed.has(each)) ? [] : job,
      );
      this.#next.clear();
    }
  }

  hasStarted(job: Job): boolean {
    return this.#started.has(job);
  }

  involves(agentId: string): boolean {
    return this.#involved.has(agentId);
  }

  #take(job: Job, depth: number): Promise<void> {
    const { store, checkout, session, forecast, config, scheduler, backend, find, signal } = this.#options;
    this.#involved.add(job.agent.id);
    return scheduler.turn(job.agent.id, signal, async (turnSignal) => {
      const mail = this.#mailOf(job.agent);
      // It ran beside its sender, and has had the message already.
      if (depth > 0 && mail.length === 0) return;
      this.#checkTokens();
      this.#started.add(job);
      const outcome = await runTurn(job, {
        store,
        checkout,
        session,
        callersOf: (agent) => forecast.callersOf({ session, workspace: this.workspace }, agent),
        promptTokens: config().model.prompt_tokens,
        workspace: this.workspace,
        backend,
        find,
        mail,
        signal: turnSignal,
        wake: (agent) => this.#wake(agent, job, depth + 1),
        onEvent: (event) => this.#onEvent(job.agent, event),
      }).catch(async (error) => {
        const path = await this.workspace.takeBack(job.agent.id);
        if (path) this.#fallShort(`The edits to ${path} are left out, since they build on a turn that failed.`);
        throw error;
      });
      this.workspace.keep(job.agent.id);
      this.done.push({ agent: job.agent, depth, outcome });
      if (outcome.notice)
        this.notices.add(job.agent.id === this.#origin ? outcome.notice : `${labelOf(job.agent)}: ${outcome.notice}`);
    });
  }

  /** Mail is marked read only when the whole request has succeeded, so what its turns have had is left out here. */
  #mailOf(agent: CodeAgent): Message[] {
    const { store, session } = this.#options;
    const had = this.done.filter((turn) => turn.agent.id === agent.id).flatMap(({ outcome }) => outcome.mail);
    const all = [...store.events.unseen(agent.id), ...session.problems.of(agent)];
    return all.filter(({ id }) => !had.some((message) => message.id === id));
  }

  #wake(agent: CodeAgent, waker: Job, depth: number): boolean {
    if (!this.#options.wakes) return false;
    if (this.#next.get(agent.id)?.wakers.add(waker)) return true;
    const { swarm } = this.#options.config();
    const cap =
      (depth > swarm.max_depth && `${swarm.max_depth} messages deep (swarm.max_depth)`) ||
      (this.#turnsLeft <= 0 && `${swarm.max_turns} turns (swarm.max_turns)`);
    if (cap) {
      this.#fallShort(`Stopped at the cap of ${cap}. The last message waits in the inbox of ${labelOf(agent)}.`);
      return false;
    }
    this.#turnsLeft--;
    this.#next.set(agent.id, { job: { agent }, wakers: new Set([waker]) });
    return true;
  }

  #onEvent(agent: CodeAgent, event: TurnEvent): void {
    this.#options.notify("agent.stream", { agent_id: agent.id, origin_id: this.#origin, event });
    if (event.type !== "usage") return;
    this.#checkTokens();
    this.usage.input_tokens += event.input_tokens;
    this.usage.output_tokens += event.output_tokens;
  }

  #checkTokens(): void {
    if (this.usage.input_tokens + this.usage.output_tokens < this.#maxTokens) return;
    const cap = this.#options.config().swarm.max_tokens;
    throw new RemoraError("token_cap", `Stopped at the cap of ${cap} tokens (swarm.max_tokens).`);
  }

  #fallShort(notice: string): void {
    this.isIncomplete = true;
    this.notices.add(notice);
  }
}
