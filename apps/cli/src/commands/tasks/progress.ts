import type { TaskEvent } from "@remora/tasks";
import { duration, hasColour, paint, renderEvent } from "./render.ts";

const CLEAR_LINE = "\r\x1b[K";

/** A task's events as they happen. On a terminal, a last line counts the seconds of the current step. */
export class Progress {
  readonly #stream: NodeJS.WriteStream;
  readonly #colour: boolean;
  #ticker: NodeJS.Timeout | undefined;
  /** Output that waits while a question is on the screen. */
  #held: string | undefined;
  #step = { label: "", since: 0 };
  #percent = "";
  #previous: TaskEvent["type"] | undefined;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#colour = hasColour(stream);
    if (stream.isTTY && process.env.TERM !== "dumb") this.#ticker = setInterval(() => this.#write(""), 1000).unref();
  }

  show(event: TaskEvent): void {
    const previous = this.#previous;
    this.#previous = event.type;
    // These would only repeat what is on the screen.
    if (
      (event.type === "started" && previous === "finished") ||
      (event.type === "tool_error" && previous === "refused")
    )
      return;
    if (event.type === "signal" && event.signal === "PROGRESS") this.#percent = `${event.payload}%, `;
    const label = stepOf(event) ?? this.#step.label;
    if (label !== this.#step.label) this.#step = { label, since: Date.now() };
    this.#write(renderEvent(event, { colour: this.#colour, whole: false }));
  }

  /** Leaves the screen to `work`. */
  async paused<T>(work: () => Promise<T>): Promise<T> {
    if (this.#ticker) this.#stream.write(CLEAR_LINE);
    this.#held = "";
    try {
      return await work();
    } finally {
      const held = this.#held;
      this.#held = undefined;
      this.#write(held);
    }
  }

  close(): void {
    if (this.#ticker) this.#stream.write(CLEAR_LINE);
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }

  #write(text: string): void {
    if (this.#held !== undefined) this.#held += text;
    else this.#stream.write(this.#ticker ? CLEAR_LINE + text + this.#lastLine() : text);
  }

  #lastLine(): string {
    const { label, since } = this.#step;
    const text =
      label &&
      `${label}… ${this.#percent}${duration((Date.now() - since) / 1000)} (Ctrl-C stops it and keeps the work)`;
    return paint(text.slice(0, (this.#stream.columns || 80) - 1), this.#colour ? "dim" : "plain");
  }
}

function stepOf(event: TaskEvent): string | undefined {
  const labels: Partial<Record<TaskEvent["type"], string>> = {
    queued: "Queued",
    started: "Preparing",
    iteration: "Working",
    text: "Working",
    tool: "Working",
    command: "Running",
    rate_limited: "Waiting",
    finished: "",
  };
  return labels[event.type];
}
