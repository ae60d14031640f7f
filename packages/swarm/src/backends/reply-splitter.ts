import type { TurnEvent } from "@remora/protocol";
import { CALL_OPENERS, recoverCalls, type ToolSchemas, type WrittenCall } from "./text-calls.ts";

const THINK = "<think>";
const END_THINK = "</think>";
/** A reply that starts so may be a call and nothing else. */
const BARE_CALL_STARTS = ["{", "[{", "```json", "```xml", "```tool"];
const STOPS = [...CALL_OPENERS, END_THINK];

/**
 * Splits a reply's text, as it streams, into reasoning, answer and the tool calls that the server did not parse.
 * Text flows until something may be markup. From there it is held, and read once at the end: calls run only then
 * anyway. So the time is linear, and the outcome does not depend on where the chunks were cut.
 */
export class ReplySplitter {
  readonly #tools: ToolSchemas;
  #state: "start" | "thinking" | "answering" | "holding";
  /** The last few characters, which may be the start of a tag. */
  #pending = "";
  /** Blank space that is sent only if more of the answer follows. */
  #blank = "";
  #sent = "";

  /** `opensInThought` is for a model whose template writes the opening `<think>` itself. */
  constructor(tools: ToolSchemas, opensInThought = false) {
    this.#tools = tools;
    this.#state = opensInThought ? "holding" : "start";
  }

  push(chunk: string): TurnEvent[] {
    this.#pending += chunk;
    const events: TurnEvent[] = [];
    while (this.#advance(events));
    return events;
  }

  end(): { events: TurnEvent[]; calls: WrittenCall[]; openedInThought: boolean } {
    if (this.#state === "thinking")
      return { events: event("reasoning", this.#pending), calls: [], openedInThought: false };
    const whole = this.#sent + this.#blank + this.#pending;
    const close = /^<\/think>$/m.exec(whole);
    const { text, calls } = recoverCalls(close ? whole.slice(close.index + END_THINK.length) : whole, this.#tools);
    if (!close) {
      const rest = this.#sent ? text.slice(this.#sent.length).trimEnd() : text.trim();
      return { events: event("text", rest), calls, openedInThought: false };
    }
    const thought = whole.slice(this.#sent.length, close.index).replace(THINK, "");
    const answer = text.trim() && this.#sent ? `\n\n${text.trim()}` : text.trim();
    return { events: [...event("reasoning", thought), ...event("text", answer)], calls, openedInThought: true };
  }

  /** Returns whether the state changed, so that what is pending must be looked at again. */
  #advance(events: TurnEvent[]): boolean {
    switch (this.#state) {
      case "start":
        return this.#start();
      case "thinking":
        return this.#think(events);
      case "answering":
        return this.#answer(events);
      case "holding":
        return false;
    }
  }

  #start(): boolean {
    const text = this.#pending.trimStart();
    this.#pending = text;
    if (text.startsWith(THINK)) {
      this.#pending = text.slice(THINK.length);
      this.#state = "thinking";
    } else if (BARE_CALL_STARTS.some((start) => text.startsWith(start))) this.#state = "holding";
    else if ([THINK, ...BARE_CALL_STARTS].some((start) => start.startsWith(text))) return false;
    else this.#state = "answering";
    return true;
  }

  #think(events: TurnEvent[]): boolean {
    const { text, found } = this.#takeUntil([END_THINK]);
    events.push(...event("reasoning", text));
    if (!found) return false;
    this.#pending = this.#pending.slice(END_THINK.length);
    this.#state = "start";
    return true;
  }

  #answer(events: TurnEvent[]): boolean {
    const { text, found } = this.#takeUntil(STOPS);
    const words = text.trimEnd();
    if (words) {
      events.push({ type: "text", text: this.#blank + words });
      this.#sent += this.#blank + words;
      this.#blank = "";
    }
    this.#blank += text.slice(words.length);
    if (found) this.#state = "holding";
    return false;
  }

  /** Takes what is pending, up to the first tag or to what may become one. */
  #takeUntil(tags: string[]): { text: string; found: boolean } {
    const pending = this.#pending;
    for (let at = pending.indexOf("<"); at >= 0; at = pending.indexOf("<", at + 1)) {
      const tag = tags.find((candidate) => candidate.startsWith(pending.slice(at, at + candidate.length)));
      if (tag === undefined) continue;
      this.#pending = pending.slice(at);
      return { text: pending.slice(0, at), found: pending.startsWith(tag, at) };
    }
    this.#pending = "";
    return { text: pending, found: false };
  }
}

function event(type: "text" | "reasoning", text: string): TurnEvent[] {
  return text ? [{ type, text }] : [];
}
