// A file in one language may hold code in another, as markup holds scripts. That code is parsed as one text, and its
// tree is then laid over the real file, so that every place in the facts is true there.
import type { SyntaxTree } from "./syntax-tree.ts";

/** A stretch of the file, and the code that stands for it. */
export interface Excerpt {
  start: number;
  end: number;
  /** What must stand around it for it to parse. In the file these have no width. */
  before: string;
  after: string;
  /** What is parsed in place of its own text. The node that this gives still spells the file's text. */
  standIn?: string;
}

export interface Embedding {
  /** That of a file in the language of the code, whose grammar reads it. */
  extension: string;
  /** In the order of the file, and without overlap. */
  excerpts: Excerpt[];
  /** Where the text around the code is malformed. */
  mistakes: number[];
  /** Where the file has code that is not read at all. */
  unreadAt?: number;
}

export class EmbeddedCode {
  readonly code: string;
  /** Where each excerpt's `before` starts in `code`. */
  readonly #starts: number[] = [];

  constructor(
    readonly text: string,
    readonly embedding: Embedding,
  ) {
    let code = "";
    for (const { start, end, before, after, standIn } of embedding.excerpts) {
      this.#starts.push(code.length);
      code += `${before}${standIn ?? text.slice(start, end)}${after}\n`;
    }
    this.code = code;
  }

  /** The place in the file of an offset into `code`. */
  readonly inFile = (offset: number): number => {
    let [low, high] = [0, this.#starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    const excerpt = this.embedding.excerpts[low];
    if (!excerpt) return 0;
    const inside = offset - (this.#starts[low] ?? 0) - excerpt.before.length;
    if (inside <= 0) return excerpt.start;
    return excerpt.standIn === undefined ? Math.min(excerpt.start + inside, excerpt.end) : excerpt.end;
  };

  /** A tree of `code`, as one of the file. */
  place(tree: SyntaxTree): SyntaxTree {
    const placed = tree.copy();
    placed.moveTo(this.text, this.inFile);
    return placed;
  }
}
