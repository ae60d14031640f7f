import { LANGUAGES } from "../analysis/languages/index.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import { readPlainText } from "../analysis/syntax/plain-text.ts";

/** In characters. A longer text takes a tenth of a second or more, and its tree is not kept for the next edit. */
const LONG_TEXT = 250_000;

/**
 * Loads tree-sitter at the first text that needs it. The index and an editor ask for the same text one after the other, so it
 * gives the last result again, and any that `held` has.
 */
export function createLazyParser(
  held: (path: string, text: string) => ParsedFile | undefined,
  languages = LANGUAGES,
  forLongTexts?: SourceParser,
): SourceParser {
  let parser: Promise<SourceParser> | undefined;
  let last: { path: string; text: string; parsed: ParsedFile } | undefined;
  function parserFor(text: string): SourceParser | Promise<SourceParser> {
    if (forLongTexts && text.length > LONG_TEXT) return forLongTexts;
    parser ??= import("./open-parser.ts").then(({ openParser }) => openParser({ languages }));
    return parser;
  }
  return {
    async parse(path, text) {
      const known = last?.path === path && last.text === text ? last.parsed : held(path, text);
      if (known) return known;
      if (!languages.of(path, text)) return readPlainText(path, text);
      const parsed = await (await parserFor(text)).parse(path, text);
      last = { path, text, parsed };
      return parsed;
    },
  };
}
