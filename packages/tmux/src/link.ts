import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, errorMessage } from "@remora/protocol";
import type { Tmux } from "./command.ts";
import { END_OF_LAYOUT, LAYOUT_COMMANDS, type Layout, parseLayout, readLayout } from "./layout.ts";
import { CHANNEL, type Display, planPush } from "./push.ts";

/** Dragging a border fires hooks without a pause. */
const WATCH_PAUSE_MS = 20;
const RETRY_MS = 1000;

export interface LinkEvents {
  /** `askedAt` is on the clock of `performance.now()`. An empty layout means that the server has gone. */
  onLayout(layout: Layout, askedAt: number): void;
  onProblem(problem: string): void;
}

/**
 * Keeps one tmux server showing a display, and follows its layout for as long as it shows one.
 * Nothing polls and no client attaches: one command prints the layout and then blocks in `wait-for`, until a hook
 * signals a change. The two run with nothing in between, so no change is missed.
 */
export class ServerLink {
  readonly tmux: Tmux;
  readonly #events: LinkEvents;
  #layout: Layout | undefined;
  #askedAt = 0;
  #wanted: Display | undefined;
  #shown: Display | undefined;
  #pushing: Promise<void> | undefined;
  #isWatching = false;
  #reading: Promise<void> = Promise.resolve();
  #nextReading: Promise<void> | undefined;

  constructor(tmux: Tmux, events: LinkEvents) {
    this.tmux = tmux;
    this.#events = events;
  }

  /** The latest layout. It is kept fresh only while a display is shown. */
  get layout(): Layout | undefined {
    return this.#layout;
  }

  /** Resolves once a layout that was read after this call has been reported, or could not be read. */
  refresh(): Promise<void> {
    this.#nextReading ??= this.#reading.then(() => {
      this.#nextReading = undefined;
      this.#reading = this.#read();
      return this.#reading;
    });
    return this.#nextReading;
  }

  /** With undefined, takes away every option and hook. Displays that come during a write fold into one. */
  show(display: Display | undefined): Promise<void> {
    this.#wanted = display;
    this.#pushing ??= Promise.resolve().then(() => this.#push());
    return this.#pushing;
  }

  async #read(): Promise<void> {
    const askedAt = performance.now();
    try {
      this.#accept(await readLayout(this.tmux), askedAt);
    } catch (error) {
      this.#fail(error, askedAt);
    }
  }

  #accept(layout: Layout, askedAt: number): void {
    if (askedAt < this.#askedAt) return;
    if (layout.pid !== this.#layout?.pid) {
      // A daemon that was killed may have left its options behind.
      const marked = [...layout.panes.values()].filter((pane) => pane.windowState);
      const windows = new Map(marked.map((pane) => [pane.window, pane.windowState]));
      this.#shown = layout.pid ? { bar: "\0", plain: "\0", windows, titles: new Set() } : undefined;
    }
    this.#layout = layout;
    this.#askedAt = askedAt;
    this.#events.onLayout(layout, askedAt);
  }

  #fail(error: unknown, askedAt: number): void {
    if (errorCode(error) === "no_server") this.#accept({ pid: 0, panes: new Map(), clients: [] }, askedAt);
    else this.#events.onProblem(errorMessage(error));
  }

  async #push(): Promise<void> {
    while (this.#layout?.pid) {
      const display = this.#wanted;
      const batches = planPush(this.#shown, display);
      if (batches.length === 0) break;
      const askedAt = performance.now();
      try {
        for (const batch of batches) await this.tmux.run(batch);
        this.#shown = display;
      } catch (error) {
        this.#fail(error, askedAt);
        if (this.#wanted) setTimeout(() => this.show(this.#wanted), RETRY_MS).unref();
        break;
      }
      if (display && !this.#isWatching) void this.#watch();
    }
    if (!this.#wanted && !this.#shown) this.#layout = undefined;
    this.#pushing = undefined;
  }

  async #watch(): Promise<void> {
    this.#isWatching = true;
    await sleep(WATCH_PAUSE_MS);
    while (this.#wanted && this.#layout?.pid) {
      const hasRead = await this.#readAndWait();
      if (!hasRead) await this.refresh();
      await sleep(hasRead || !this.#layout?.pid ? WATCH_PAUSE_MS : RETRY_MS);
    }
    this.#isWatching = false;
  }

  /** Resolves at the next change, with whether the layout was read. */
  #readAndWait(): Promise<boolean> {
    const askedAt = performance.now();
    const child = this.tmux.spawn([...LAYOUT_COMMANDS, ["wait-for", CHANNEL]]);
    let output = "";
    const isWhole = (): boolean => output.endsWith(`\n${END_OF_LAYOUT}`);
    child.stdout.on("data", (text) => {
      output += text;
      if (!isWhole()) return;
      // The signal that ends the watch may have come before this command did.
      if (this.#wanted) this.#accept(parseLayout(output), askedAt);
      else child.kill();
    });
    return new Promise((resolve) => child.on("error", () => resolve(false)).on("close", () => resolve(isWhole())));
  }
}
