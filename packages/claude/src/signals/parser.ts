import { CodeTracker } from "./code-tracker.ts";
import {
  CLOSE_TAG,
  OPEN_TAG,
  readTag,
  type Signal,
  type SignalError,
  type SignalOptions,
  type SignalType,
  signalTypes,
} from "./signal.ts";

const MAX_TAG_LENGTH = 65_536;
const MAX_RAW_LENGTH = 200;
/** How many tags may wait to learn whether a backtick before them is ever matched. */
const MAX_HELD = 256;
const LESS_THAN = 60;
const GREATER_THAN = 62;
const SLASH = 47;

export interface ParsedSignals {
  signals: Signal[];
  errors: SignalError[];
}

/** The `<axiom>` signals of a text, outside its code spans and fences. */
export function parseSignals(text: string, options: SignalOptions = {}): ParsedSignals {
  return new SignalParser(options).end(text);
}

/** `parseSignals` for text that comes in pieces, cut anywhere. It takes linear time and bounded memory. */
export class SignalParser {
  readonly #types: ReadonlyMap<string, SignalType>;
  readonly #decoder = new TextDecoder();
  readonly #code = new CodeTracker({ wasCode: (depth) => this.#discard(depth), wasProse: () => this.#release() });
  #found: ParsedSignals = { signals: [], errors: [] };
  /** Tags behind an open backtick, with how many were open. Depths never fall along the list. */
  readonly #held: { item: Signal | SignalError; depth: number }[] = [];
  /** The open tag: its text from earlier chunks, and where it goes on in this one. */
  #tag: { text: string; from: number; depth: number } | undefined;
  /** The delimiter that the last characters may begin, and how many of them match. */
  #delimiter = OPEN_TAG;
  #matched = 0;

  constructor(options: SignalOptions = {}) {
    this.#types = signalTypes(options);
  }

  /** Reads a piece of text or of UTF-8, and returns what has become certain. */
  push(chunk: string | Uint8Array): ParsedSignals {
    this.#scan(typeof chunk === "string" ? chunk : this.#decoder.decode(chunk, { stream: true }));
    return this.#take();
  }

  /** Reads the last piece, if there is one, and returns the rest. Use a new parser for another text. */
  end(last = ""): ParsedSignals {
    this.#scan(this.#decoder.decode() + last);
    this.#code.end();
    if (this.#tag) this.#report(malformed(this.#tag.text), 0);
    this.#tag = undefined;
    return this.#take();
  }

  #scan(chunk: string): void {
    const code = this.#code;
    // What Markdown cares about, a whole delimiter, or the possible start of one at the end of the chunk.
    const ofInterest = /[`\\\n]|<(?:\/?axiom>|(?=[/a-z]{0,6}$))/g;
    for (let at = 0; at < chunk.length; at++) {
      if (this.#matched === 0 && code.isSettled) {
        ofInterest.lastIndex = at;
        if (!ofInterest.test(chunk)) break;
        at = ofInterest.lastIndex - 1;
        if (chunk.charCodeAt(at) === GREATER_THAN) {
          if (chunk.charCodeAt(at + 2 - CLOSE_TAG.length) === SLASH) this.#close(chunk, at + 1);
          else this.#open(chunk, at + 1);
          continue;
        }
      }
      const character = chunk.charCodeAt(at);
      code.read(character);
      if (!this.#endsDelimiter(character)) continue;
      if (this.#delimiter === OPEN_TAG) this.#open(chunk, at + 1);
      else this.#close(chunk, at + 1);
    }
    if (!this.#tag) return;
    this.#tag.text = this.#tagText(chunk, chunk.length);
    this.#tag.from = 0;
  }

  #endsDelimiter(character: number): boolean {
    if (this.#matched === 1) this.#delimiter = character === SLASH ? CLOSE_TAG : OPEN_TAG;
    if (character === LESS_THAN) this.#matched = 1;
    else this.#matched = character === this.#delimiter.charCodeAt(this.#matched) ? this.#matched + 1 : 0;
    if (this.#matched < this.#delimiter.length) return false;
    this.#matched = 0;
    return true;
  }

  #open(chunk: string, end: number): void {
    if (this.#tag) this.#report(malformed(this.#tagText(chunk, end).slice(0, -OPEN_TAG.length)), this.#tag.depth);
    this.#tag = this.#code.inFence ? undefined : { text: OPEN_TAG, from: end, depth: this.#code.depth };
  }

  #close(chunk: string, end: number): void {
    if (!this.#tag) return;
    const raw = this.#tagText(chunk, end);
    const { depth } = this.#tag;
    this.#tag = undefined;
    this.#code.unwind(depth);
    this.#report(raw.length > MAX_TAG_LENGTH ? malformed(raw) : readTag(raw, this.#types), depth);
  }

  /** The open tag up to `end`, kept to one character over the limit. */
  #tagText(chunk: string, end: number): string {
    const { text = "", from = 0 } = this.#tag ?? {};
    return text + chunk.slice(from, Math.min(end, from + MAX_TAG_LENGTH + 1 - text.length));
  }

  #report(item: Signal | SignalError, depth: number): void {
    this.#held.push({ item, depth });
    if (depth === 0) this.#release();
    else if (this.#held.length >= MAX_HELD) this.#code.endSpans();
  }

  #discard(depth: number): void {
    while ((this.#held.at(-1)?.depth ?? 0) > depth) this.#held.pop();
    if (this.#tag && this.#tag.depth > depth) this.#tag = undefined;
  }

  #release(): void {
    if (this.#tag) this.#tag.depth = 0;
    for (const { item } of this.#held) {
      if ("code" in item) this.#found.errors.push(item);
      else this.#found.signals.push(item);
    }
    if (this.#held.length > 0) this.#held.length = 0;
  }

  #take(): ParsedSignals {
    const found = this.#found;
    this.#found = { signals: [], errors: [] };
    return found;
  }
}

function malformed(text: string): SignalError {
  return { code: "SIGNAL_MALFORMED", raw: text.slice(0, MAX_RAW_LENGTH) };
}
