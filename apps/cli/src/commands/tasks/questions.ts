import type { PermissionAnswer } from "@remora/claude";
import { printable } from "@remora/protocol/internal";
import type { RunOptions } from "@remora/tasks";
import type { Bar } from "./bar.ts";
import type { Progress } from "./progress.ts";

type Request = Parameters<NonNullable<RunOptions["askPermission"]>>[0];

const REFUSED: PermissionAnswer = { allow: false, reason: "The user refused that. Do without it." };
const POLL_MS = 500;

/** What a task asks of the person at the terminal, one question at a time. */
export class Questions {
  readonly #progress: Progress;
  readonly #bar: Bar;
  readonly #cancel: AbortController;
  readonly #allowed = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(progress: Progress, bar: Bar, cancel: AbortController) {
    this.#progress = progress;
    this.#bar = bar;
    this.#cancel = cancel;
  }

  permission(request: Request): Promise<PermissionAnswer> {
    return this.#inTurn(() => this.#askPermission(request));
  }

  /** The answer to a pending task's question, or nothing if the user leaves it or answers it elsewhere. */
  answer(isStillPending: () => boolean): Promise<string | undefined> {
    return this.#inTurn(async () => {
      const { text } = await import("@clack/prompts");
      const answered = new AbortController();
      const timer = setInterval(() => isStillPending() || answered.abort(), POLL_MS);
      const signal = AbortSignal.any([this.#cancel.signal, answered.signal]);
      this.#bar.update("waiting", "question");
      const reply = await text({ message: "Your answer, or nothing to answer later", output: process.stderr, signal });
      clearInterval(timer);
      if (typeof reply !== "string" || reply.trim() === "") return undefined;
      this.#bar.update("working");
      return reply;
    });
  }

  async #askPermission({ tool, input, detail, signal: withdrawn }: Request): Promise<PermissionAnswer> {
    const isSpecific = "command" in input || "file_path" in input;
    const key = isSpecific ? `${tool} ${detail}` : tool;
    if (this.#allowed.has(key)) return { allow: true };
    const { select, text } = await import("@clack/prompts");
    const common = { output: process.stderr, signal: AbortSignal.any([this.#cancel.signal, withdrawn]) };
    this.#bar.update("waiting", "permission");
    try {
      const choice = await select({
        message: printable(`Allow ${tool}: ${detail}`),
        // No comes first, since an Enter typed earlier would choose it.
        options: [
          { value: "no", label: "No" },
          { value: "yes", label: "Yes" },
          {
            value: "always",
            label: `Yes, and do not ask about ${isSpecific ? "this" : printable(tool)} again in this run`,
          },
          { value: "explain", label: "No, and say what to do instead" },
        ],
        ...common,
      });
      if (typeof choice !== "string" && !withdrawn.aborted) this.#cancel.abort();
      if (choice === "always") this.#allowed.add(key);
      if (choice === "yes" || choice === "always") return { allow: true };
      const advice = choice === "explain" ? await text({ message: "What should it do?", ...common }) : "";
      return typeof advice === "string" && advice
        ? { allow: false, reason: `The user refused, and says: ${advice}` }
        : REFUSED;
    } finally {
      this.#bar.update("working");
    }
  }

  #inTurn<T>(ask: () => Promise<T>): Promise<T> {
    const asked = this.#queue.then(() => this.#progress.paused(ask));
    this.#queue = asked.catch(() => {});
    return asked;
  }
}
