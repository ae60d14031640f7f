import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { RemoraError, type TurnResult } from "@remora/protocol";
import { labelOf, selectorOf } from "../analysis/model/selector.ts";
import type { Forecast } from "../proposals/forecast.ts";
import type { Proposals } from "../proposals/proposals.ts";
import { reshapesIn } from "../proposals/reasons.ts";
import { summarise } from "../store/event-table.ts";
import type { FileChange } from "../store/proposal-table.ts";
import { Cascade, type CascadeOptions, type TurnServices } from "./cascade.ts";
import type { Job } from "./turn.ts";

/** How long a chat that queued behind another waits for the editor to accept that one's edit. */
const ACCEPT_GRACE_MS = 1000;

export interface Request extends Pick<CascadeOptions, "session" | "find" | "wakes" | "workspace"> {
  jobs: Job[];
  /** For the proposal. By default, the first job's agent and message. */
  summary?: string;
  /** The ids of the saved changes whose callers the jobs are to mend. */
  follows?: string[];
  /** How many fixes the workspace has that needed no model. */
  mechanical?: number;
  /** The proposal whose edits the workspace started from, as it was then. It gets the result. */
  into?: { id: string; changes: FileChange[] } | undefined;
  signal?: AbortSignal | undefined;
}

interface Active {
  cascade: Cascade;
  jobs: Job[];
  abort: AbortController;
  ended: Promise<TurnResult>;
}

/** Runs requests, and makes one result and at most one proposal of each. */
export class AgentRunner {
  readonly #shared: TurnServices & { closing: AbortSignal };
  readonly #proposals: Proposals;
  readonly #forecast: Forecast;
  readonly #active = new Set<Active>();

  constructor(shared: TurnServices & { closing: AbortSignal }, proposals: Proposals, forecast: Forecast) {
    this.#forecast = forecast;
    this.#shared = shared;
    this.#proposals = proposals;
  }

  get isBusy(): boolean {
    return this.#active.size > 0;
  }

  async run(request: Request): Promise<TurnResult> {
    const { jobs, signal } = request;
    const gone = jobs.find(({ agent }) => agent.orphaned !== null);
    if (gone)
      throw new RemoraError(
        "orphaned",
        `${selectorOf(gone.agent)} is no longer in the code, so it cannot take a turn.`,
      );
    this.#shared.closing.throwIfAborted();
    signal?.throwIfAborted();
    for (const { agent } of jobs) this.#proposals.reserve(agent);
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    const cancel = (): void => abort.abort(signal?.reason);
    signal?.addEventListener("abort", cancel);
    const cascade = new Cascade({ ...this.#shared, ...request, forecast: this.#forecast, signal: abort.signal });
    const earlier = [...this.#active].filter((other) => jobs.some(({ agent }) => isFor(other, agent.id)));
    const ended = this.#carryOut(request, cascade, earlier, abort.signal).finally(() => {
      // What the user typed is kept, even if it was cancelled while it waited for its turn.
      for (const { agent, message } of jobs.filter((job) => !cascade.hasStarted(job))) {
        if (message) this.#shared.store.memory.say(agent.id, { role: "user", content: message });
      }
    });
    const active = { cascade, jobs, abort, ended };
    this.#active.add(active);
    try {
      return await active.ended;
    } finally {
      this.#active.delete(active);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Stops the requests that an agent has a part in, or all of them, and gives their number once they have ended. */
  async cancel(agentId: string | undefined): Promise<number> {
    const chosen = [...this.#active].filter(
      (active) => !agentId || isFor(active, agentId) || active.cascade.involves(agentId),
    );
    for (const { abort } of chosen) abort.abort(new RemoraError("cancelled", "Cancelled"));
    await Promise.allSettled(chosen.map(({ ended }) => ended));
    return chosen.length;
  }

  async #carryOut(request: Request, cascade: Cascade, earlier: Active[], signal: AbortSignal): Promise<TurnResult> {
    const { store, checkout, notify } = this.#shared;
    if (earlier.length > 0) await this.#queueBehind(earlier, request, signal);
    const head = checkout.head();
    const { workspace } = cascade;
    const { session, follows = [], mechanical, into } = request;
    const textBefore = textOf(await workspace.changes());
    await cascade.run(request.jobs, { hasWork: Boolean(mechanical) });
    const changes = await workspace.changes();
    const editDoubt = await workspace.doubt();
    const isJudged = changes.length > 0 || follows.length > 0;
    const verdict = isJudged
      ? await this.#forecast.report({ session, workspace, follows })
      : { broken: [], unchecked: [] };
    signal.throwIfAborted();

    const [first] = request.jobs;
    const agent_id = first?.agent.id ?? changes[0]?.credits[0]?.id ?? "";
    const summary = summarise(
      request.summary ?? (first ? `${labelOf(first.agent)}: ${first.message ?? "act on its mail"}` : ""),
      100,
    );
    const doubt = cascade.isIncomplete
      ? "Part of the work was not done, so the edit waits for your review."
      : editDoubt;
    const [words, reshapes] = [first?.message, reshapesIn(await workspace.edits())];
    const hasNews = changes.length > 0 && (!into || mechanical || textOf(changes) !== textBefore);
    const extended = hasNews && into ? await this.#proposals.extend(session, into, changes, doubt) : undefined;
    if (hasNews && into && !extended)
      cascade.notices.add(`${into.id} was decided or changed meanwhile, so this is a proposal of its own.`);
    const proposal = store.db.durably(() => {
      for (const { agent, outcome } of cascade.done)
        store.events.markRead(
          store.agents.get(agent.id)?.id ?? agent.id,
          outcome.mail.map(({ id }) => id),
        );
      if (extended || !hasNews) return extended;
      return this.#proposals.create({ agent_id, summary, head, doubt }, changes, { words, reshapes, follows });
    });
    const answers = cascade.done.filter(({ depth, outcome }) => depth === 0 && outcome.output);
    const isAlone = request.jobs.length === 1;
    const asker = cascade.done.find(({ outcome }) => outcome.question);
    const result: TurnResult = {
      output: answers
        .map(({ agent, outcome }) => (isAlone ? outcome.output : `${labelOf(agent)}: ${outcome.output}`))
        .join("\n"),
      content_changed: proposal !== undefined,
      ...(proposal ?? { changes: [], proposal_id: null, needs_review: null }),
      question: asker?.outcome.question ?? null,
      notices: [
        ...cascade.notices,
        ...(asker && asker.agent.id !== agent_id ? [`${selectorOf(asker.agent)} waits for your answer.`] : []),
      ],
      turns: cascade.done.length,
      usage: cascade.usage,
      ...verdict,
      ...(mechanical !== undefined && { mechanical }),
    };
    if (proposal) notify("agent.content_changed", { agent_id, changes: result.changes });
    if (first) notify("agent.turn_complete", { agent_id, result });
    return result;
  }

  /** A second chat should build on the first one's edit, and not collide with it. */
  async #queueBehind(earlier: Active[], { session }: Request, signal: AbortSignal): Promise<void> {
    const cancelled = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const results = await Promise.race([Promise.allSettled(earlier.map(({ ended }) => ended)), cancelled]);
    const ids = results.flatMap((result) => (result.status === "fulfilled" && result.value.proposal_id) || []);
    const isAwaited = (id: string): boolean => {
      const { status, paths } = this.#shared.store.proposals.get(id);
      return status === "pending" && paths.every((path) => session.buffer(path));
    };
    for (const until = Date.now() + ACCEPT_GRACE_MS; Date.now() < until && ids.some(isAwaited); ) await sleep(10);
  }
}

function isFor({ jobs }: Active, agentId: string): boolean {
  return jobs.some(({ agent }) => agent.id === agentId);
}

function textOf(changes: FileChange[]): string {
  return changes.map(({ content }) => content).join("\0");
}
