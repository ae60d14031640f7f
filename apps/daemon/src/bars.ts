import { setTimeout as sleep } from "node:timers/promises";
import type { LiveAgent, LiveStatus } from "@remora/protocol";
import { type AgentChange, byUrgency, groupBySession, type Registry } from "@remora/registry";
import { renderBar } from "@remora/tmux";
import { type Display, type Layout, type Pane, ServerLink, serverOf, Tmux } from "@remora/tmux/internal";
import type { Log } from "./log.ts";
import type { Settings } from "./settings.ts";

/** How long an answer waits for a tmux server that is slow to say where a new agent is. */
const SETTLE_MS = 300;

export interface BarsOptions {
  registry: Registry;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  log: Log;
  onLayout(server: string, layout: Layout): void;
  onPaneClosed(id: string): void;
  readsTitle(id: string): boolean;
  /** After each round of changes, to agents or to what the user looks at. */
  onPublished(): void;
}

/** Keeps each agent in its pane's real session, and the bar of each tmux server in step with the registry. */
export class Bars {
  readonly #options: BarsOptions;
  readonly #links = new Map<string, ServerLink>();
  /** The servers that show a bar, and whose layout is therefore fresh. */
  readonly #showing = new Set<string>();
  /** When each agent came to its pane, and whether that pane has been seen. */
  readonly #placements = new Map<string, { at: number; wasSeen: boolean }>();
  /** Look-ups of new agents' panes, by server. */
  readonly #lookups = new Map<string, Promise<void>>();
  #isScheduled = false;
  #isClosed = false;

  constructor(options: BarsOptions) {
    this.#options = options;
    options.registry.onChange((change) => this.#onChange(change));
  }

  link(server: string): ServerLink {
    const link =
      this.#links.get(server) ??
      new ServerLink(new Tmux(server, this.#options.env), {
        onLayout: (layout, askedAt) => this.#onLayout(server, layout, askedAt),
        onProblem: this.#options.log,
      });
    this.#links.set(server, link);
    return link;
  }

  /** Takes note of an agent's `$TMUX`, before the agent is added. */
  meet(variable: string | null | undefined): void {
    const server = serverOf(variable);
    if (server && !this.#showing.has(server)) this.link(server).tmux.fallBackOn(variable);
  }

  servers(): string[] {
    return [...this.#links.keys()];
  }

  paneOf({ server, pane }: LiveAgent): Pane | undefined {
    return server && pane ? this.#links.get(server)?.layout?.panes.get(pane) : undefined;
  }

  /** A server's own agents, and those that run outside tmux. With no server, all. */
  statusOn(server: string | null): LiveStatus {
    const agents = this.#options.registry.all();
    return groupBySession(server ? agents.filter((agent) => (agent.server ?? server) === server) : agents);
  }

  /** Reads a server's layout afresh, and holds its bar and all answers until then. */
  lookUp(server: string): void {
    const lookup = this.link(server)
      .refresh()
      .then(() => {
        if (this.#lookups.get(server) === lookup) this.#lookups.delete(server);
        this.#schedule();
      });
    this.#lookups.set(server, lookup);
  }

  /** Resolves when new agents have their real sessions. */
  async settled(): Promise<void> {
    if (this.#lookups.size > 0) await Promise.race([Promise.all(this.#lookups.values()), sleep(SETTLE_MS)]);
  }

  /** Takes the options and hooks off every server. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#links.values()].map((link) => link.show(undefined)));
  }

  #onChange({ id, before, after }: AgentChange): void {
    this.#schedule();
    if (after && after.server === before?.server && after.pane === before?.pane) return;
    this.#placements.delete(id);
    if (!after?.server) return;
    const { server } = after;
    const pane = this.#showing.has(server) ? this.paneOf(after) : undefined;
    this.#placements.set(id, { at: performance.now(), wasSeen: pane !== undefined });
    if (pane) {
      this.#options.registry.update(id, { session: pane.session });
      return;
    }
    this.lookUp(server);
  }

  #onLayout(server: string, layout: Layout, askedAt: number): void {
    const { registry, onPaneClosed } = this.#options;
    if (!layout.pid) this.#showing.delete(server);
    this.#options.onLayout(server, layout);
    for (const agent of registry.all()) {
      const placement = this.#placements.get(agent.agent_id);
      if (agent.server !== server || !placement || !/^%\d+$/.test(agent.pane ?? "")) continue;
      const pane = this.paneOf(agent);
      if (pane && pane.session !== agent.session) registry.update(agent.agent_id, { session: pane.session });
      if (pane) placement.wasSeen = true;
      // A server that was never reached says nothing about its panes.
      else if (placement.at < askedAt && (placement.wasSeen || layout.pid)) onPaneClosed(agent.agent_id);
    }
    this.#schedule();
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      if (!this.#isClosed) this.#publish();
    });
  }

  #publish(): void {
    const agents = this.#options.registry.all();
    for (const [server, link] of this.#links) {
      if (this.#lookups.has(server)) continue;
      const own = agents.filter((agent) => agent.server === server);
      if (own.length > 0 && link.layout?.pid) this.#showing.add(server);
      else this.#showing.delete(server);
      void link.show(own.length > 0 ? this.#display(server, own) : undefined);
    }
    this.#options.onPublished();
  }

  #display(server: string, own: LiveAgent[]): Display {
    const status = this.statusOn(server);
    const style = { ...this.#options.settings.current, route: "option" } as const;
    const windows = new Map<string, string>();
    for (const agent of own.sort(byUrgency)) {
      const window = this.paneOf(agent)?.window;
      if (window && !windows.has(window)) windows.set(window, agent.state);
    }
    return {
      bar: renderBar(status, { ...style, plain: false }),
      plain: renderBar(status, { ...style, plain: true }),
      windows,
      titles: new Set(
        own.flatMap((agent) => (this.#options.readsTitle(agent.agent_id) && this.paneOf(agent)?.id) || []),
      ),
    };
  }
}
