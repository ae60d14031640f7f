import { LANGUAGES, languageOf, parserVersionOf } from "../analysis/languages/index.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { currentStamp, reasonToSkip } from "../files/source-file.ts";
import type { Store } from "../store/store.ts";
import type { CodeSource } from "./own-breaks.ts";
import { textOnDisk } from "./own-changes.ts";

/** An agent edits a few files in turn, and each edit's older text is the newer one of the last. */
const KEPT_PARSES = 16;
const PARSED_AHEAD = 3;
/** Each word is one pass over the index. With more, reading the files is no slower. */
const MAX_NARROWING_WORDS = 24;

/** The checkout with no index: git lists it, and whatever is asked about is parsed. */
export function unindexedCode(checkout: Checkout, parser: SourceParser): CodeSource {
  return { languages: LANGUAGES, parser: withMemory(parser), paths: () => checkout.files() };
}

/** The index gives the facts of each file that has not changed since. While `isCurrent`, it also lists and searches them. */
export function indexedCode(
  checkout: Checkout,
  parser: SourceParser,
  store: Store,
  isCurrent: () => boolean,
): CodeSource {
  const { files } = store;
  const plain = unindexedCode(checkout, parser);
  function isIndexed(path: string): boolean {
    const file = files.get(path);
    return file?.parser === parserVersionOf(path) && file.stamp === currentStamp(checkout.absolute(path));
  }
  return {
    ...plain,
    paths: async () =>
      isCurrent()
        ? [...new Set([...files.paths(), ...files.skipped().map(({ path }) => path), ...files.resolverConfigs()])]
        : plain.paths(),
    narrow(words, homes) {
      if (!isCurrent() || words.length > MAX_NARROWING_WORDS) return undefined;
      // Where a folder shares its names, a user need not have looked into any one file.
      const isByFile = homes.every((path) => files.get(path)?.hash && !languageOf(path)?.searchesFolders);
      return files.spelling(words, isByFile ? store.edges.filesThatConsulted([...new Set(homes)]) : undefined);
    },
    // The agent is busy with its tool meanwhile, so the parse costs it nothing.
    expect(paths) {
      for (const path of paths.filter(languageOf).slice(0, PARSED_AHEAD)) {
        const text = textOnDisk(checkout, path);
        if (text && !reasonToSkip(path, text)) setTimeout(() => plain.parser.parse(path, text).catch(() => {}), 1);
      }
    },
    matching: (search) => (isCurrent() ? store.agents.matching(search) : undefined),
    known: (path) => (isIndexed(path) ? store.factsOf(path) : undefined),
    knownOutline(path) {
      const json = isIndexed(path) ? files.outline(path) : undefined;
      return json === undefined ? undefined : JSON.parse(json);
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
