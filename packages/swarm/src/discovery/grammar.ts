import { readFile } from "node:fs/promises";
import { errorMessage, RemoraError } from "@remora/protocol";
import { Language, Parser } from "web-tree-sitter";
import { assetPath } from "../assets.ts";
import type { LanguageName } from "./languages.ts";
import type { SyntaxTree, Vocabulary } from "./syntax-tree.ts";
import { copyTree } from "./tree-memory.ts";

const MAX_PARSE_SECONDS = 20;

/** web-tree-sitter starts once in a thread, and keeps a view of its memory on the options that started it. */
const RUNTIME: { locateFile(name: string): string; HEAP32?: Int32Array } = { locateFile: assetPath };

export interface Grammar {
  language: Language;
  vocabulary: Vocabulary;
  parse(text: string): SyntaxTree;
}

/** Starts web-tree-sitter. Wait for one call to end before the next. */
export async function startRuntime(): Promise<void> {
  await Parser.init(RUNTIME);
}

export async function loadGrammar(name: LanguageName): Promise<Grammar> {
  const language = await Language.load(await readAsset(`tree-sitter-${name}.wasm`));
  const parser = new Parser().setLanguage(language);
  const vocabulary = {
    types: [...Array.from(language.types, (type, id) => (language.nodeTypeIsNamed(id) ? intern(type) : "")), "ERROR"],
    fields: language.fields.map((field) => intern(field ?? "")),
  };

  function parse(text: string): SyntaxTree {
    const deadline = Date.now() + MAX_PARSE_SECONDS * 1000;
    let steps = 0;
    const tree = parser.parse(text, null, { progressCallback: () => ++steps % 64 === 0 && Date.now() > deadline });
    if (!tree) {
      parser.reset();
      throw new RemoraError(
        "parse_timeout",
        `Parsing took over ${MAX_PARSE_SECONDS} seconds. Split or ignore the file.`,
      );
    }
    try {
      const root = tree.rootNode.id;
      if (RUNTIME.HEAP32) return copyTree(RUNTIME.HEAP32, root, text, vocabulary);
      throw new RemoraError(
        "parser_unavailable",
        "Other code in this thread started web-tree-sitter first. Open the swarm before it, or in a worker thread.",
      );
    } finally {
      tree.delete();
    }
  }

  return { language, vocabulary, parse };
}

async function readAsset(name: string): Promise<Uint8Array> {
  try {
    return await readFile(assetPath(name));
  } catch (cause) {
    const message = `Cannot read the grammar ${name} (${errorMessage(cause)}). Build or install Remora again.`;
    throw new RemoraError("parser_unavailable", message, { cause });
  }
}

/** A property's name compares with a literal by address, not letter by letter. */
function intern(text: string): string {
  return Object.keys({ [text]: true })[0] ?? text;
}
