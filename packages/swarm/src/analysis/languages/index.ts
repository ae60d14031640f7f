import { RemoraError } from "@remora/protocol";

/** Raise this whenever the same text would give other constructs, hashes, outlines or references. */
export const PARSER_VERSION = 2;

export type LanguageName = "python" | "javascript" | "typescript" | "tsx" | "go" | "rust" | "lua";

const BY_EXTENSION: ReadonlyMap<string, LanguageName> = new Map([
  ["py", "python"],
  ["pyi", "python"],
  ["pyw", "python"],
  ["js", "javascript"],
  ["jsx", "javascript"],
  ["mjs", "javascript"],
  ["cjs", "javascript"],
  ["ts", "typescript"],
  ["mts", "typescript"],
  ["cts", "typescript"],
  ["tsx", "tsx"],
  ["go", "go"],
  ["rs", "rust"],
  ["lua", "lua"],
]);

/** The language of a source file, by its extension. */
export function languageOf(path: string): LanguageName | undefined {
  const dot = path.lastIndexOf(".");
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1));
}

export function knownLanguageOf(path: string): LanguageName {
  const language = languageOf(path);
  if (!language) throw new RemoraError("unknown_language", `${path} is not in a language that Remora reads.`);
  return language;
}
