import { setTimeout as sleep } from "node:timers/promises";
import type { LiveAgent } from "@remora/protocol";
import { type Display, type Layout, type Pane, ServerLink, serverOf, Tmux } from "@remora/tmux/internal";
import type { Log } from "./log.ts";

/** How long an answer waits for a tmux server that is slow to say where a new agent is. */
const SETTLE_MS = 300;

/** `askedAt` is on the clock of `performance.now()`. An empty layout means that the server has gone. */
type LayoutListener = (server: string, layout: Layout, askedAt: number) => void;

/** The tmux servers that agents have named, by socket, and what is known of their panes. */
export class Servers {
  readonly #env: NodeJS.ProcessEnv;
  readonly #log: Log;
  readonly #links = new Map<string, ServerLink>();
  readonly #followed = new Set<string>();
  readonly #lookups = new Map<string, Promise<void>>();
  readonly #layoutListeners: LayoutListener[] = [];
  readonly #lookupListeners: (() => void)[] = [];

  constructor(env: NodeJS.ProcessEnv, log: Log) {
    this.#env = env;
    this.#log = log;
  }

  onLayout(listener: LayoutListener): void {
    this.#layoutListeners.push(listener);
  }

  /** Hears of the end of each look-up, even of one that gave no layout. */
  onLookedUp(listener: () => void): void {
    this.#lookupListeners.push(listener);
  }

  names(): string[] {
    return [...this.#links.keys()];
  }

  link(server: string): ServerLink {
    const link =
      this.#links.get(server) ??
      new ServerLink(new Tmux(server, this.#env), {
        onLayout: (layout, askedAt) => {
          if (!layout.pid) this.#followed.delete(server);
          for (const listener of this.#layoutListeners) listener(server, layout, askedAt);
        },
        onProblem: this.#log,
      });
    this.#links.set(server, link);
    return link;
  }

  /** Takes note of an agent's `$TMUX`, before the agent is added. */
  meet(variable: string | null | undefined): void {
    const server = serverOf(variable);
    if (server && !this.isFollowed(server)) this.link(server).tmux.fallBackOn(variable);
  }

  paneOf({ server, pane }: LiveAgent): Pane | undefined {
    return server && pane ? this.#links.get(server)?.layout?.panes.get(pane) : undefined;
  }

  /** Whether it shows a bar, so that its layout is fresh. */
  isFollowed(server: string): boolean {
    return this.#followed.has(server);
  }

  /** Reads a server's layout afresh. */
  lookUp(server: string): void {
    const lookup = this.link(server)
      .refresh()
      .then(() => {
        if (this.#lookups.get(server) === lookup) this.#lookups.delete(server);
        for (const listener of this.#lookupListeners) listener();
      });
    this.#lookups.set(server, lookup);
  }

  isLookingUp(server: string): boolean {
    return this.#lookups.has(server);
  }

  /** Resolves when the look-ups have ended, so that new agents have their real sessions. */
  async settled(): Promise<void> {
    if (this.#lookups.size > 0) await Promise.race([Promise.all(this.#lookups.values()), sleep(SETTLE_MS)]);
  }

  /** With undefined, takes away every option and hook. */
  show(server: string, display: Display | undefined): Promise<void> {
    const link = this.link(server);
    if (display && link.layout?.pid) this.#followed.add(server);
    else this.#followed.delete(server);
    return link.show(display);
  }
}
