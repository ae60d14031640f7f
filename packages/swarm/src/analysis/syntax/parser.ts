import type { Construct } from "../model/construct.ts";
import type { Language, Languages } from "../model/language.ts";
import { Lines } from "../text/lines.ts";
import { collectConstructs } from "./collect-constructs.ts";
import { collectFacts } from "./collect-facts.ts";
import { hashGaps, hidesCode, isHeadUnread } from "./damage.ts";
import { findGaps, type Gap, unclosedBrackets } from "./gaps.ts";
import { loadGrammar, startRuntime } from "./grammar.ts";
import type { ParsedFile } from "./parsed-file.ts";
import { readPlainText } from "./plain-text.ts";
import { type Damage, repair } from "./repair.ts";
import type { ReadableLanguage } from "./rules.ts";
import type { ParserSupplies } from "./supplies.ts";
import type { SyntaxTree } from "./syntax-tree.ts";
import { createTokenizer, hashText } from "./tokens.ts";
import { Walk } from "./walk.ts";

export type { ParsedFile };

export interface SourceParser {
  /** The text has `\n` line ends and no BOM. Throws a RemoraError past a limit. */
  parse(path: string, text: string): Promise<ParsedFile>;
}

type Reader = (path: string, text: string) => ParsedFile;

/** A `bulk` parser is for many files, each read once. Any other keeps recent trees, for the next edit. */
export async function createParser(
  languages: Languages<ReadableLanguage>,
  supplies: ParserSupplies,
  { bulk = false } = {},
): Promise<SourceParser> {
  await startRuntime(supplies);
  const readers = new Map<Language, Promise<Reader>>();
  return {
    async parse(path, text) {
      const language = languages.of(path, text);
      if (!language) return readPlainText(path, text);
      const reader = readers.get(language) ?? createReader(language, supplies, bulk);
      readers.set(language, reader);
      return (await reader)(path, text);
    },
  };
}

async function createReader(language: ReadableLanguage, supplies: ParserSupplies, bulk: boolean): Promise<Reader> {
  const rules = await language.rules();
  const grammar = await loadGrammar(language.grammar.file, supplies, rules.comments);
  const byType = new Map(Object.entries(rules.handlers));
  const handlers = grammar.vocabulary.types.map((type) => byType.get(type));
  const tokenize = createTokenizer(rules.tokens, grammar.vocabulary);

  function read(path: string, tree: SyntaxTree, gaps: Gap[] = []): ParsedFile {
    const tokens = tokenize(tree);
    let walk = new Walk(path, tree, tokens, rules, handlers);
    walk.visit(0);
    const overloaded = walk.findOverloaded();
    if (overloaded.size > 0) {
      walk = new Walk(path, tree, tokens, rules, handlers, overloaded);
      walk.visit(0);
    }
    const isWhole = tree.errors.length === 0 && gaps.length === 0;
    const unread = isWhole ? [] : walk.drafts.filter((draft) => draft.shape && isHeadUnread(tree, draft, gaps));
    for (const draft of unread) draft.shape = null;
    const lines = new Lines(tree.text);
    const { constructs, order } = collectConstructs(walk, lines);
    hashGaps(constructs, gaps, tree.text);
    const damaged = [
      ...tree.errors.slice(0, 1).map((error) => tree.start(error)),
      ...unread.map(({ head }) => tree.start(head)),
      ...gaps.filter((gap) => hidesCode(gap, tree.text, constructs)).map(({ start }) => start),
    ];
    return {
      constructs,
      errors: tree.errors.length,
      unclosed: tree.errors.length === 0 ? "" : unclosedBrackets(tree.text, rules.gaps),
      gaps,
      firstErrorLine: damaged.length === 0 ? undefined : lines.lineAt(Math.min(...damaged)),
      strings: tokens.strings,
      ...collectFacts(walk, lines, order, language),
    };
  }

  /** The file read past the grammar's gaps, if they are all that is wrong with it. */
  function readPastGaps(path: string, broken: SyntaxTree): ParsedFile | undefined {
    const filled = findGaps(broken, rules.gaps, grammar.probe);
    const tree = filled && grammar.parse(filled.text);
    if (!tree || tree.errors.length > 0) return undefined;
    tree.moveTo(broken.text, (offset) => offset);
    return read(path, tree, filled.gaps);
  }

  return (path, text) => {
    const tree = grammar.parse(text, bulk ? undefined : path);
    const whole = tree.errors.length === 0 ? read(path, tree) : readPastGaps(path, tree);
    if (whole) return whole;
    const parsed = read(path, tree);
    const repaired = repair(tree, rules.heads, grammar.parse);
    if (!repaired) return parsed;
    const mended = read(path, repaired.tree);
    // What the parser made of the broken text holds more, so it is kept unless it lost or misplaced something.
    const found = new Set(parsed.constructs.map(placeOf));
    const isWorse = mended.errors >= parsed.errors && mended.constructs.length <= parsed.constructs.length;
    if (isWorse || mended.constructs.every((construct) => found.has(placeOf(construct)))) return parsed;
    const constructs = mended.constructs.map((construct) => markDamaged(construct, repaired.damages, text));
    const { errors, unclosed, firstErrorLine } = parsed;
    return { ...mended, constructs, errors, unclosed, firstErrorLine };
  };
}

function placeOf({ qualifiedName, startLine, endLine }: Construct): string {
  return `${qualifiedName} ${startLine} ${endLine}`;
}

/** A function that was read as an empty one has the hashes of its raw text, and a shape only if its head was whole. */
function markDamaged(construct: Construct, damages: Damage[], text: string): Construct {
  const damage = damages.find(({ nameEnd, end }) => construct.headStart < nameEnd && construct.end === end);
  if (!damage || construct.type === "file" || text.slice(construct.headStart, damage.nameEnd).includes("\n"))
    return construct;
  const hash = hashText(text, damage.nameEnd, damage.end) >>> 0;
  const [firstLine = ""] = text.slice(construct.headStart, damage.end).split("\n", 1);
  const head = damage.cut === damage.nameEnd && { shape: null, signature: firstLine.slice(0, 200) };
  return { ...construct, ...head, ownHash: hash, bodyHash: hash };
}
