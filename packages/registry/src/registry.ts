import { type LiveAgent, RemoraError } from "@remora/protocol";

const MAX_AGENTS = 10_000;

export type NewAgent = Omit<LiveAgent, "agent_id" | "since" | "sequence">;

/** `before` is missing for a new agent, and `after` for a removed one. */
export interface AgentChange {
  id: string;
  before?: LiveAgent;
  after?: LiveAgent;
}

/** The live agents. Records are never changed in place, so one that a caller holds stays as it was. */
export class Registry {
  readonly #agents = new Map<string, LiveAgent>();
  readonly #listeners: ((change: AgentChange) => void)[] = [];
  readonly #now: () => number;
  readonly #newId: () => string;
  #sequence = 0;

  /** `now` gives milliseconds. */
  constructor({ now, newId }: { now: () => number; newId: () => string }) {
    this.#now = now;
    this.#newId = newId;
  }

  get size(): number {
    return this.#agents.size;
  }

  get(id: string): LiveAgent | undefined {
    return this.#agents.get(id);
  }

  all(): LiveAgent[] {
    return [...this.#agents.values()];
  }

  /** Hears of each real change, at once. */
  onChange(listener: (change: AgentChange) => void): void {
    this.#listeners.push(listener);
  }

  add(agent: NewAgent): string {
    if (this.size >= MAX_AGENTS) {
      throw new RemoraError("too_many_agents", `The daemon holds its limit of ${MAX_AGENTS} agents. Unregister some.`);
    }
    const id = this.#newId();
    this.#store({ id, after: { agent_id: id, ...withFittingReason(agent), ...this.#stamp() } });
    return id;
  }

  /** `since` moves only when the state or the reason does. */
  update(id: string, fields: Partial<NewAgent>): void {
    const before = this.#require(id);
    const after = withFittingReason({ ...before, ...fields });
    const old = new Map(Object.entries(before));
    if (Object.entries(after).every(([key, value]) => old.get(key) === value)) return;
    const isSameState = after.state === before.state && after.reason === before.reason;
    this.#store({ id, before, after: isSameState ? after : { ...after, ...this.#stamp() } });
  }

  remove(id: string): void {
    this.#store({ id, before: this.#require(id) });
  }

  #require(id: string): LiveAgent {
    const agent = this.#agents.get(id);
    if (agent) return agent;
    const quoted = JSON.stringify(id.slice(0, 100));
    throw new RemoraError("unknown_agent", `No agent has the id ${quoted}. \`agent-status list\` shows them.`);
  }

  #stamp(): Pick<LiveAgent, "since" | "sequence"> {
    return { since: Math.floor(this.#now() / 1000), sequence: ++this.#sequence };
  }

  #store(change: AgentChange): void {
    if (change.after) this.#agents.set(change.id, change.after);
    else this.#agents.delete(change.id);
    for (const listener of this.#listeners) listener(change);
  }
}

function withFittingReason<T extends NewAgent>(agent: T): T {
  return agent.state === "waiting" ? agent : { ...agent, reason: null };
}
