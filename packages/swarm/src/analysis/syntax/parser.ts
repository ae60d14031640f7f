import type { Construct } from "../model/construct.ts";
import type { Language, Languages } from "../model/language.ts";
import { Lines } from "../text/lines.ts";
import { collectConstructs } from "./collect-constructs.ts";
import { collectFacts } from "./collect-facts.ts";
import { hashGaps, hidesCode, isHeadUnread } from "./damage.ts";
import { EmbeddedCode } from "./embedded.ts";
import { findGaps, type Gap, unclosedBrackets } from "./gaps.ts";
import { loadGrammar, startRuntime } from "./grammar.ts";
import type { Mask } from "./mask.ts";
import type { ParsedFile } from "./parsed-file.ts";
import { readPlainText } from "./plain-text.ts";
import { type Damage, repair } from "./repair.ts";
import type { LanguageRules, ReadableLanguage } from "./rules.ts";
import type { ParserSupplies } from "./supplies.ts";
import type { SyntaxTree } from "./syntax-tree.ts";
import { defineTags } from "./tags.ts";
import { createTokenizer, hashText } from "./tokens.ts";
import { Walk } from "./walk.ts";

export type { ParsedFile };

/** In characters. A bulk parser that has met this much of one language expects more. */
const MUCH_TEXT = 100_000;

export interface SourceParser {
  /** The text has `\n` line ends and no BOM. Throws a RemoraError past a limit. */
  parse(path: string, text: string): Promise<ParsedFile>;
}

/** `text` is what the grammar reads: the file's own, or else `embedded.code`. */
type Reader = (path: string, text: string, embedded?: EmbeddedCode) => ParsedFile;

/** A `bulk` parser is for many files, each read once. Any other keeps recent trees, for the next edit. */
export async function createParser(
  languages: Languages<ReadableLanguage>,
  supplies: ParserSupplies,
  { bulk = false } = {},
): Promise<SourceParser> {
  await startRuntime(supplies);
  const readers = new Map<string, Promise<Reader>>();
  const loadedRules = new Map<Language, LanguageRules>();
  return {
    async parse(path, text) {
      const language = languages.of(path, text);
      if (!language) return readPlainText(path, text);
      const rules = loadedRules.get(language) ?? (await language.rules());
      loadedRules.set(language, rules);
      const embedded = rules.embed && new EmbeddedCode(text, rules.embed(text));
      const { grammar } = embedded ? languages.require(`${path}.${embedded.embedding.extension}`) : language;
      const key = `${language.name} ${grammar.file}`;
      const reader =
        readers.get(key) ?? createReader({ ...language, grammar }, supplies, bulk).catch(language.onLoadFailure);
      readers.set(key, reader);
      return (await reader)(path, embedded?.code ?? text, embedded);
    },
  };
}

/** What a language does to a file's text before its grammar reads it. */
interface Prepared {
  embedded: EmbeddedCode | undefined;
  mask: Mask | undefined;
}

async function createReader(language: ReadableLanguage, supplies: ParserSupplies, bulk: boolean): Promise<Reader> {
  const rules = await language.rules();
  const grammar = await loadGrammar(language.grammar.file, supplies, rules.comments, rules.query);
  const byType = new Map(Object.entries(rules.handlers));
  const handlers = grammar.vocabulary.types.map((type) => (rules.query ? defineTags : byType.get(type)));
  const tokenize = createTokenizer(rules.tokens, grammar.vocabulary);

  function read(path: string, parsed: SyntaxTree, { embedded, mask }: Prepared, found: Gap[] = []): ParsedFile {
    const tree = embedded?.place(parsed) ?? (mask ? parsed.unmasked(mask) : parsed);
    const gaps = embedded ? found.map((gap) => movedGap(gap, embedded.inFile)) : found;
    const { mistakes = [], unreadAt = [], extension } = embedded?.embedding ?? {};
    const tokens = tokenize(tree);
    let walk = new Walk(path, tree, tokens, rules, handlers, extension);
    walk.visit(0);
    const overloaded = walk.findOverloaded();
    if (overloaded.size > 0) {
      walk = new Walk(path, tree, tokens, rules, handlers, extension, overloaded);
      walk.visit(0);
    }
    const isWhole = tree.errors.length === 0 && gaps.length === 0;
    const unread = isWhole ? [] : walk.drafts.filter((draft) => draft.shape && isHeadUnread(tree, draft, gaps));
    for (const draft of unread) draft.shape = null;
    const lines = new Lines(tree.text);
    const { constructs, order } = collectConstructs(walk, lines);
    hashGaps(constructs, [...gaps, ...(mask?.hidden ?? [])], tree.text);
    const damaged = [
      ...tree.errors.slice(0, 1).map((error) => tree.start(error)),
      ...mistakes.slice(0, 1).concat(unreadAt),
      ...unread.map(({ head }) => tree.start(head)),
      ...gaps.filter((gap) => hidesCode(gap, tree.text, constructs)).map(({ start }) => start),
    ];
    return {
      constructs,
      errors: tree.errors.length + mistakes.length,
      unclosed: tree.errors.length === 0 ? "" : unclosedBrackets(parsed.text, rules.gaps),
      gaps,
      firstErrorLine: damaged.length === 0 ? undefined : lines.lineAt(Math.min(...damaged)),
      strings: tokens.strings,
      ...collectFacts(walk, lines, order, language),
    };
  }

  /** The file read past the grammar's gaps, if they are all that is wrong with it. */
  function readPastGaps(path: string, broken: SyntaxTree, prepared: Prepared): ParsedFile | undefined {
    const filled = findGaps(broken, rules.gaps, grammar.probe);
    const tree = filled && grammar.parse(filled.text);
    if (!tree || tree.errors.length > 0) return undefined;
    tree.moveTo(broken.text, (offset) => offset);
    return read(path, tree, prepared, filled.gaps);
  }

  let charactersRead = 0;
  return (path, text, embedded) => {
    if (bulk && charactersRead < MUCH_TEXT && charactersRead + text.length >= MUCH_TEXT) grammar.prepareForMany();
    charactersRead += text.length;
    const prepared = { embedded, mask: rules.mask?.(text) };
    const tree = grammar.parse(prepared.mask?.text ?? text, bulk ? undefined : path);
    const whole = tree.errors.length === 0 ? read(path, tree, prepared) : readPastGaps(path, tree, prepared);
    if (whole) return whole;
    const parsed = read(path, tree, prepared);
    const repaired = repair(tree, rules.heads, grammar.parse);
    if (!repaired) return parsed;
    const mended = read(path, repaired.tree, prepared);
    // What the parser made of the broken text holds more, so it is kept unless it lost or misplaced something.
    const found = new Set(parsed.constructs.map(placeOf));
    const isWorse = mended.errors >= parsed.errors && mended.constructs.length <= parsed.constructs.length;
    if (isWorse || mended.constructs.every((construct) => found.has(placeOf(construct)))) return parsed;
    const damages = repaired.damages.map((damage) => (embedded ? movedDamage(damage, embedded.inFile) : damage));
    const constructs = mended.constructs.map((construct) => markDamaged(construct, damages, embedded?.text ?? text));
    const { errors, unclosed, firstErrorLine } = parsed;
    return { ...mended, constructs, errors, unclosed, firstErrorLine };
  };
}

function movedGap(gap: Gap, move: (offset: number) => number): Gap {
  return { ...gap, start: move(gap.start), end: move(gap.end), stop: move(gap.stop) };
}

function movedDamage(damage: Damage, move: (offset: number) => number): Damage {
  return { ...damage, nameEnd: move(damage.nameEnd), cut: move(damage.cut), end: move(damage.end) };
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
