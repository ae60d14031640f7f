import { RemoraError } from "@remora/protocol";
import type { Outline, References } from "../graph/facts.ts";
import { collectConstructs } from "./collect-constructs.ts";
import { collectFacts } from "./collect-facts.ts";
import type { Construct } from "./construct.ts";
import { loadGrammar, startRuntime } from "./grammar.ts";
import { type LanguageName, languageOf } from "./languages.ts";
import { Lines } from "./lines.ts";
import { javascript } from "./rules/javascript.ts";
import { python } from "./rules/python.ts";
import type { LanguageRules } from "./rules.ts";
import type { SyntaxTree } from "./syntax-tree.ts";
import { createTokenizer } from "./tokens.ts";
import { Walk } from "./walk.ts";

const RULES: Partial<Record<LanguageName, LanguageRules>> = {
  python,
  javascript,
  typescript: javascript,
  tsx: javascript,
};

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

export async function createParser(): Promise<SourceParser> {
  await startRuntime();
  const readers = new Map<LanguageName, Promise<Reader>>();
  return {
    async parse(path, text) {
      const language = languageOf(path);
      if (!language) throw new RemoraError("unknown_language", `${path} is not in a language that Remora reads.`);
      const reader = readers.get(language) ?? createReader(language);
      readers.set(language, reader);
      return (await reader)(path, text);
    },
  };
}

async function createReader(language: LanguageName): Promise<Reader> {
  const rules = RULES[language] ?? { ...python, handlers: {} };
  const grammar = await loadGrammar(language);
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
      ...collectFacts(walk, lines, order),
    };
  }

  return (path, text) => read(path, grammar.parse(text));
}
