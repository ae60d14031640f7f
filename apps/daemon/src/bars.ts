import type { LiveAgent, LiveStatus } from "@remora/protocol";
import { byUrgency, groupBySession, type Registry } from "@remora/registry";
import { renderBar } from "@remora/tmux";
import type { Display } from "@remora/tmux/internal";
import type { Servers } from "./servers.ts";
import type { Settings } from "./settings.ts";

export interface BarsOptions {
  registry: Registry;
  servers: Servers;
  settings: Settings;
  /** Whether the daemon must hear when the title of this agent's pane changes. */
  readsTitle(id: string): boolean;
}

/** Keeps the bar of each tmux server in step with the registry. */
export class Bars {
  readonly #options: BarsOptions;
  readonly #listeners: (() => void)[] = [];
  #isScheduled = false;
  #isClosed = false;

  constructor(options: BarsOptions) {
    this.#options = options;
    const schedule = (): void => this.#schedule();
    options.registry.onChange(schedule);
    options.servers.onLayout(schedule);
    options.servers.onLookedUp(schedule);
  }

  /** Hears of each round of changes, to agents or to what the user looks at. */
  onPublished(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** The text for `#(agent-status)`. With no server, it has the agents of all. */
  forScript(server: string | null, plain: boolean): string {
    return renderBar(this.#statusOn(server), { ...this.#options.settings.current, route: "script", plain });
  }

  /** Takes the options and hooks off every server. */
  async close(): Promise<void> {
    const { servers } = this.#options;
    this.#isClosed = true;
    await Promise.all(servers.names().map((server) => servers.show(server, undefined)));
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
    const { registry, servers } = this.#options;
    const agents = registry.all();
    for (const server of servers.names()) {
      // A new agent would show for a moment under the wrong session.
      if (servers.isLookingUp(server)) continue;
      const own = agents.filter((agent) => agent.server === server);
      void servers.show(server, own.length > 0 ? this.#display(server, own) : undefined);
    }
    for (const listener of this.#listeners) listener();
  }

  #display(server: string, own: LiveAgent[]): Display {
    const { servers, settings, readsTitle } = this.#options;
    const status = this.#statusOn(server);
    const style = { ...settings.current, route: "option" } as const;
    const windows = new Map<string, string>();
    const titles = new Set<string>();
    for (const agent of own.sort(byUrgency)) {
      const pane = servers.paneOf(agent);
      if (pane && !windows.has(pane.window)) windows.set(pane.window, agent.state);
      if (pane && readsTitle(agent.agent_id)) titles.add(pane.id);
    }
    return { bar: renderBar(status, style), plain: renderBar(status, { ...style, plain: true }), windows, titles };
  }

  /** A server's own agents, and those that run outside tmux. */
  #statusOn(server: string | null): LiveStatus {
    const agents = this.#options.registry.all();
    return groupBySession(server ? agents.filter((agent) => (agent.server ?? server) === server) : agents);
  }
}
