import type { Mask, Stretch } from "../../syntax/mask.ts";

/** A `Mask` in the making. */
export class MaskedText {
  readonly hidden: Mask["hidden"] = [];
  readonly optional: Stretch[] = [];
  /** The macros that the file defines, whose names need not be in capitals. */
  readonly macros = new Set<string>();
  readonly #characters: string[];

  constructor(readonly source: string) {
    this.#characters = source.split("");
  }

  /** Keeps a stretch from the grammar. Unless it `isDead`, the names in it are still uses. */
  hide({ start }: Stretch, { end }: Stretch, isDead = false): void {
    for (let at = start; at < end; at++) if (this.#characters[at] !== "\n") this.#characters[at] = " ";
    this.hidden.push({ start, end, isDead });
  }

  /** Shows the grammar another character, all over a stretch. */
  fill(character: string, start: number, end = start + 1): void {
    this.#characters.fill(character, start, end);
  }

  shows({ start }: Stretch): boolean {
    return this.#characters[start] !== " ";
  }

  finish(): Mask {
    // The grammars want a line end after a last directive.
    const text = this.#characters.join("") + (this.source.endsWith("\n") ? "" : "\n");
    return {
      source: this.source,
      text,
      hidden: this.hidden.sort((a, b) => a.start - b.start),
      optional: this.optional,
    };
  }
}
