import { LANGUAGES } from "../analysis/languages/index.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { currentStamp } from "../files/source-file.ts";
import type { Store } from "../store/store.ts";
import type { CodeSource } from "./own-breaks.ts";

/** An agent edits a few files in turn, and each edit's older text is the newer one of the last. */
const KEPT_PARSES = 16;
/** Each word is one pass over the index. With more, reading the files is no slower. */
const MAX_NARROWING_WORDS = 24;

/** The checkout with no index: git lists it, and whatever is asked about is parsed. */
export function unindexedCode(checkout: Checkout, parser: SourceParser): CodeSource {
  return { languages: LANGUAGES, parser: withMemory(parser), paths: () => checkout.files() };
}

/** The checkout as the index has it, while `isCurrent`. A file that has changed since is parsed. */
export function indexedCode(
  checkout: Checkout,
  parser: SourceParser,
  store: Store,
  isCurrent: () => boolean,
): CodeSource {
  const { files } = store;
  const plain = unindexedCode(checkout, parser);
  return {
    ...plain,
    paths: async () =>
      isCurrent()
        ? [...files.paths(), ...files.skipped().map(({ path }) => path), ...files.resolverConfigs()]
        : plain.paths(),
    narrow: (words) => (isCurrent() && words.length <= MAX_NARROWING_WORDS ? files.spelling(words) : undefined),
    known(path) {
      const file = isCurrent() ? files.get(path) : undefined;
      return file && file.stamp === currentStamp(checkout.absolute(path)) ? store.factsOf(path) : undefined;
    },
  };
}

function withMemory(parser: SourceParser): SourceParser {
  let kept: { path: string; text: string; parsed: Promise<ParsedFile> }[] = [];
  return {
    parse(path, text) {
      const known = kept.find((each) => each.path === path && each.text === text);
      const entry = known ?? { path, text, parsed: parser.parse(path, text) };
      kept = [entry, ...kept.filter((each) => each !== entry)].slice(0, KEPT_PARSES);
      return entry.parsed;
    },
  };
}
