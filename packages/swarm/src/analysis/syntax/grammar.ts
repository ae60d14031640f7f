import { RemoraError } from "@remora/protocol";
import { Language, Parser, type Tree } from "web-tree-sitter";
import { spreadParseTable, type WasmMemory } from "./parse-table.ts";
import { Probe } from "./probe.ts";
import { RecentTrees } from "./recent-trees.ts";
import type { ParserSupplies } from "./supplies.ts";
import type { SyntaxTree, Vocabulary } from "./syntax-tree.ts";
import { compileTags } from "./tag-query.ts";
import { copyTree } from "./tree-memory.ts";

const LONG_CHUNK = 4096;
const SHORT_CHUNK = 128;

/** web-tree-sitter starts once in a thread, and keeps a view of its memory on the options that started it. */
const RUNTIME: Partial<WasmMemory> & { wasmBinary?: Uint8Array; started?: Promise<void> } = {};

export interface Grammar {
  language: Language;
  vocabulary: Vocabulary;
  /** With a path, it parses only what differs from the last text of that path, if that was recent. */
  parse(text: string, path?: string): SyntaxTree;
  /** The caller closes it. */
  probe(text: string): Probe;
  /** Spends some milliseconds and megabytes to make each later parse faster. */
  prepareForMany(): void;
}

/** Starts web-tree-sitter. Two starts at once would make two instances, of which only one is used. */
export function startRuntime({ readWasm }: ParserSupplies): Promise<void> {
  RUNTIME.started ??= readWasm("web-tree-sitter.wasm").then((wasmBinary) =>
    Parser.init(Object.assign(RUNTIME, { wasmBinary })),
  );
  return RUNTIME.started;
}

/** `comments` are the node types that are no part of the code. With a tags `query`, each tree has its `tags`. */
export async function loadGrammar(
  file: string,
  supplies: ParserSupplies,
  comments: string[] = [],
  query?: string,
): Promise<Grammar> {
  const memory = RUNTIME;
  if (!hasMemory(memory)) {
    throw new RemoraError(
      "parser_unavailable",
      "Other code in this thread started web-tree-sitter first. Open the swarm before it, or in a worker thread.",
    );
  }
  const language = await Language.load(await supplies.readWasm(file));
  const parser = new Parser().setLanguage(language);
  const types = [
    ...Array.from(language.types, (type, id) => (language.nodeTypeIsNamed(id) ? intern(type) : "")),
    "ERROR",
  ];
  const vocabulary = {
    types,
    isComment: types.map((type) => comments.includes(type)),
    fields: language.fields.map((field) => intern(field ?? "")),
  };

  const findTags = query === undefined ? undefined : compileTags(language, query);
  const recent = new RecentTrees();
  const parse = (text: string, path?: string): SyntaxTree => {
    const earlier = path === undefined ? undefined : recent.take(path, text);
    let tree: Tree;
    try {
      tree = parseInTime(parser, text, earlier, supplies);
    } finally {
      earlier?.delete();
    }
    const { id, hasError } = tree.rootNode;
    // How the parser gets past an error depends on the earlier tree, and the same text must give the same result.
    if (earlier && hasError) {
      tree.delete();
      return parse(text);
    }
    const copy = copyTree(memory.HEAP32, id, text, vocabulary);
    if (findTags) copy.tags = findTags(tree.rootNode, copy);
    if (path === undefined || hasError) tree.delete();
    else recent.keep(path, text, tree);
    return copy;
  };

  const probe = (text: string): Probe =>
    new Probe(parser, (tried, earlier, stop) => parseUntil(parser, tried, earlier, stop, supplies), text);

  const prepareForMany = (): void => {
    const empty = parseInTime(parser, "", undefined, supplies);
    spreadParseTable(memory, empty.rootNode.id);
    empty.delete();
  };

  return { language, vocabulary, parse, probe, prepareForMany };
}

function hasMemory(runtime: Partial<WasmMemory>): runtime is WasmMemory {
  return runtime.HEAP32 !== undefined;
}

function parseInTime(parser: Parser, text: string, earlier: Tree | undefined, supplies: ParserSupplies): Tree {
  const tree = parseUntil(parser, text, earlier, () => false, supplies);
  if (tree) return tree;
  throw new RemoraError("parse_timeout", `Parsing took over ${supplies.maxSeconds} seconds. Split or ignore the file.`);
}

/** Null if it was stopped, or ran out of time. */
function parseUntil(
  parser: Parser,
  text: string,
  earlier: Tree | undefined,
  stop: () => boolean,
  { now, maxSeconds }: ParserSupplies,
): Tree | null {
  const deadline = now() + maxSeconds * 1000;
  let steps = 0;
  let longChunkEnd = -1;
  // The lexer often peeks past a chunk's end and steps back, so the chunk that follows a long one is short.
  const read = (index: number) => {
    const isPeek = index === longChunkEnd;
    longChunkEnd = isPeek ? -1 : index + LONG_CHUNK;
    return chunkAt(text, index, isPeek ? SHORT_CHUNK : LONG_CHUNK);
  };
  const progressCallback = () => stop() || (++steps % 64 === 0 && now() > deadline);
  const tree = parser.parse(read, earlier, { progressCallback });
  if (!tree) parser.reset();
  return tree;
}

/** Never ends between the halves of a surrogate pair. */
function chunkAt(text: string, index: number, length: number): string {
  const isSplit = (text.charCodeAt(index + length) & 0xfc00) === 0xdc00;
  return text.slice(index, index + length + Number(isSplit));
}

/** A property's name compares with a literal by address, not letter by letter. */
function intern(text: string): string {
  return Object.keys({ [text]: true })[0] ?? text;
}
