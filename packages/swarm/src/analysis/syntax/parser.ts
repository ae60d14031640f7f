import type { Construct } from "../model/construct.ts";
import type { Outline, References } from "../model/facts.ts";
import type { Language, Languages } from "../model/language.ts";
import { Lines } from "../text/lines.ts";
import { collectConstructs } from "./collect-constructs.ts";
import { collectFacts } from "./collect-facts.ts";
import { loadGrammar, startRuntime } from "./grammar.ts";
import { type Damage, repair } from "./repair.ts";
import type { ReadableLanguage } from "./rules.ts";
import type { ParserSupplies } from "./supplies.ts";
import type { SyntaxTree } from "./syntax-tree.ts";
import { createTokenizer, hashText } from "./tokens.ts";
import { Walk } from "./walk.ts";

export interface ParsedFile {
  /** The file itself, then the rest in source order with parents first. */
  constructs: Construct[];
  /** How many places do not parse. */
  errors: number;
  firstErrorLine: number | undefined;
  /** The UTF-16 ranges of the string literals that span lines. */
  strings: [start: number, end: number][];
  outline: Outline;
  references: References;
}

export interface SourceParser {
  /** The text has `\n` line ends and no BOM. Throws a RemoraError for an unknown language and past a limit. */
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
      const language = languages.require(path);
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

  function read(path: string, tree: SyntaxTree): ParsedFile {
    const tokens = tokenize(tree);
    const walk = new Walk(path, tree, tokens, rules, handlers);
    walk.visit(0);
    const lines = new Lines(tree.text);
    const { constructs, order } = collectConstructs(walk, lines);
    const [firstError] = tree.errors;
    return {
      constructs,
      errors: tree.errors.length,
      firstErrorLine: firstError === undefined ? undefined : lines.lineAt(tree.start(firstError)),
      strings: tokens.strings,
      ...collectFacts(walk, lines, order, language),
    };
  }

  return (path, text) => {
    const tree = grammar.parse(text, bulk ? undefined : path);
    const parsed = read(path, tree);
    const repaired = parsed.errors > 0 ? repair(tree, rules.heads, grammar.parse) : undefined;
    if (!repaired) return parsed;
    const mended = read(path, repaired.tree);
    // What the parser made of the broken text holds more, so it is kept unless it lost or misplaced something.
    const found = new Set(parsed.constructs.map(placeOf));
    const isWorse = mended.errors >= parsed.errors && mended.constructs.length <= parsed.constructs.length;
    if (isWorse || mended.constructs.every((construct) => found.has(placeOf(construct)))) return parsed;
    const constructs = mended.constructs.map((construct) => markDamaged(construct, repaired.damages, text));
    return { ...mended, constructs, errors: parsed.errors, firstErrorLine: parsed.firstErrorLine };
  };
}

function placeOf({ qualifiedName, startLine, endLine }: Construct): string {
  return `${qualifiedName} ${startLine} ${endLine}`;
}

/** A function that was read as an empty one has no shape, and its hashes are those of its raw text. */
function markDamaged(construct: Construct, damages: Damage[], text: string): Construct {
  const damage = damages.find(({ nameEnd, end }) => construct.headStart < nameEnd && construct.end === end);
  if (!damage || construct.type === "file" || text.slice(construct.headStart, damage.nameEnd).includes("\n"))
    return construct;
  const hash = hashText(text, damage.nameEnd, damage.end) >>> 0;
  const [firstLine = ""] = text.slice(construct.headStart, damage.end).split("\n", 1);
  return { ...construct, shape: null, ownHash: hash, bodyHash: hash, signature: firstLine.slice(0, 200) };
}
