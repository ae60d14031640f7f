// A tree's error nodes show how the parser recovered, which can be far from where it stopped. Its log shows that place.
import type { Parser, Point, Tree } from "web-tree-sitter";
import { editOf } from "./recent-trees.ts";

const STEP = /^process version.* row:(\d+), col:(\d+)/;
/** The parser logs this when no reading of the text can take the next token. */
const RECOVERY = "resume version";

/** Parses a text to its end, or gives up and returns null once `stop` says so. */
export type Parse = (text: string, earlier: Tree | undefined, stop: () => boolean) => Tree | null;

/** Tries small changes to a text, each as long as what it replaces. Only the code around a change is parsed again. */
export class Probe {
  #tree: Tree | null;

  constructor(
    private readonly parser: Parser,
    private readonly parse: Parse,
    public text: string,
  ) {
    this.#tree = parse(text, undefined, () => false);
    this.#touchErrors();
  }

  /** With `piece` at `start`, the end of the last token that the grammar takes. Infinity if it takes them all. */
  reach(start = 0, piece = ""): number {
    const text = this.#textWith(start, piece);
    const last = { row: 0, column: 0 };
    let hasStopped = false;
    this.parser.setLogger((message) => {
      hasStopped ||= message.startsWith(RECOVERY);
      const step = hasStopped ? null : STEP.exec(message);
      if (!step) return;
      // The log counts bytes of UTF-16.
      const [row, column] = [Number(step[1]), Number(step[2]) / 2];
      if (row > last.row || (row === last.row && column > last.column)) Object.assign(last, { row, column });
    });
    try {
      this.#reparse(text, start, start + piece.length, () => hasStopped)?.delete();
    } finally {
      this.parser.setLogger(null);
    }
    return hasStopped ? offsetAt(text, last) : Number.POSITIVE_INFINITY;
  }

  keep(start: number, piece: string): void {
    const text = this.#textWith(start, piece);
    const tree = this.#reparse(text, start, start + piece.length, () => false);
    this.close();
    this.#tree = tree;
    this.text = text;
    this.#touchErrors();
  }

  close(): void {
    this.#tree?.delete();
    this.#tree = null;
  }

  /** The parser would reuse a node with an error deep inside it, and log nothing. An edit there makes it look again. */
  #touchErrors(): void {
    const pending = this.#tree?.rootNode.hasError ? [this.#tree.rootNode] : [];
    const spans: [start: number, end: number][] = [];
    for (const node of pending) {
      const broken = node.children.filter((child) => child.hasError);
      pending.push(...broken);
      if (node.isError || node.isMissing) spans.push([Math.max(0, node.startIndex - 1), node.startIndex + 1]);
      else if (broken.length === 0) spans.push([node.startIndex, node.endIndex]);
    }
    for (const [start, end] of spans) {
      const stop = Math.min(end, this.text.length);
      this.#tree?.edit(editOf(this.text, this.text, start, stop, stop));
    }
  }

  #textWith(start: number, piece: string): string {
    return this.text.slice(0, start) + piece + this.text.slice(start + piece.length);
  }

  #reparse(text: string, start: number, end: number, stop: () => boolean): Tree | null {
    const earlier = this.#tree?.copy();
    earlier?.edit(editOf(this.text, text, start, end, end));
    try {
      return this.parse(text, earlier, stop);
    } finally {
      earlier?.delete();
    }
  }
}

function offsetAt(text: string, { row, column }: Point): number {
  let start = 0;
  for (let line = 0; line < row; line++) start = text.indexOf("\n", start) + 1;
  return start + column;
}
