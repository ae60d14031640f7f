const NEWLINE = 10;
const BACKTICK = 96;
const TILDE = 126;
const BACKSLASH = 92;
const MIN_FENCE_LENGTH = 3;
const MAX_OPEN_SPANS = 64;

/** How much of the current line has been seen: only indentation and quotes, a list marker too, or text. */
type LinePart = "margin" | "marker" | "text";

export interface CodeListener {
  /** All that was read with more than `depth` spans open turns out to be code. */
  wasCode(depth: number): void;
  /** The backticks still open turn out to be plain text. */
  wasProse(): void;
}

/**
 * Follows Markdown's code spans and fences, one character at a time. A backtick opens a span only if its match comes
 * within the paragraph, so what follows it is in doubt until the listener hears one way or the other.
 */
export class CodeTracker {
  readonly #listener: CodeListener;
  /** The lengths of the backtick runs that have no match yet. */
  readonly #spans: number[] = [];
  #fence: { mark: number; length: number; indent: number } | undefined;
  /** What this line becomes if it ends well: a fence's first line (it holds no more backticks), or its last. */
  #opening: { length: number; indent: number } | undefined;
  #closing = false;
  #line: LinePart = "margin";
  #indent = 0;
  #runMark = 0;
  #runLength = 0;
  #isEscaped = false;

  constructor(listener: CodeListener) {
    this.#listener = listener;
  }

  get depth(): number {
    return this.#spans.length;
  }

  get inFence(): boolean {
    return this.#fence !== undefined;
  }

  /** Whether only a newline, a backtick or a backslash can change anything. */
  get isSettled(): boolean {
    return this.#line === "text" && this.#runLength === 0 && !this.#closing && !this.#isEscaped;
  }

  read(character: number): void {
    if (this.#runLength > 0) {
      if (character === this.#runMark) return void this.#runLength++;
      this.#endRun();
    }
    if (character === BACKTICK || (character === TILDE && this.#line !== "text")) {
      this.#runMark = character;
      this.#runLength = 1;
      return;
    }
    this.#isEscaped = character === BACKSLASH && !this.#isEscaped;
    if (character === NEWLINE) this.#endLine();
    else this.#readPlain(character);
  }

  /** Drops what was opened beyond `depth`, so that a payload's stray backticks end with its tag. */
  unwind(depth: number): void {
    this.#dropSpans(depth);
    this.#fence = undefined;
    if (depth === 0) this.#opening = undefined;
  }

  end(): void {
    this.read(NEWLINE);
    this.endSpans();
  }

  endSpans(): void {
    if (this.#spans.length === 0) return;
    this.#dropSpans(0);
    this.#listener.wasProse();
  }

  #readPlain(character: number): void {
    const isBlank = character === 32 || character === 9 || character === 13;
    this.#closing &&= isBlank;
    if (this.#line === "text") return;
    this.#indent++;
    if (isBlank || character === 62) return;
    this.#line = !this.#fence && isListMarker(character) ? "marker" : "text";
  }

  #endLine(): void {
    if (this.#closing) this.#fence = undefined;
    else if (this.#opening) {
      this.#listener.wasCode(0);
      this.#openFence(BACKTICK, this.#opening.length, this.#opening.indent);
    } else if (this.#line === "margin") this.endSpans();
    this.#opening = undefined;
    this.#closing = false;
    this.#line = "margin";
    this.#indent = 0;
  }

  #endRun(): void {
    const mark = this.#runMark;
    const length = this.#runLength;
    const isEscaped = this.#isEscaped;
    const isFenceLike = this.#line !== "text" && length >= MIN_FENCE_LENGTH;
    this.#runLength = 0;
    this.#isEscaped = false;
    this.#line = "text";
    this.#opening = undefined;
    const fence = this.#fence;
    if (fence) {
      this.#closing = isFenceLike && mark === fence.mark && length >= fence.length && this.#indent <= fence.indent + 3;
    } else if (mark === TILDE) {
      if (isFenceLike) this.#openFence(mark, length, this.#indent);
    } else if (isFenceLike) {
      this.endSpans();
      this.#opening = { length, indent: this.#indent };
      this.#spans.push(length);
    } else this.#matchSpan(length, isEscaped);
  }

  #matchSpan(length: number, isEscaped: boolean): void {
    const depth = this.#spans.indexOf(length);
    if (depth >= 0) {
      this.#dropSpans(depth);
      this.#listener.wasCode(depth);
      return;
    }
    const opens = isEscaped ? length - 1 : length;
    if (opens > 0 && this.#spans.length < MAX_OPEN_SPANS) this.#spans.push(opens);
  }

  #dropSpans(depth: number): void {
    while (this.#spans.length > depth) this.#spans.pop();
  }

  #openFence(mark: number, length: number, indent: number): void {
    this.endSpans();
    this.#fence = { mark, length, indent };
  }
}

/** One of `-*+.)` or a digit. */
function isListMarker(character: number): boolean {
  return (character >= 41 && character <= 46 && character !== 44) || (character >= 48 && character <= 57);
}
