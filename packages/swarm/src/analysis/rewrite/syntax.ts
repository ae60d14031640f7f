import { LANGUAGES } from "../languages/index.ts";

/** The little that rewriting must know of a language, beyond what the parser tells. */
export interface Syntax {
  name: "python" | "script" | "go" | "rust" | "lua";
  comment: string;
  /** The indentation of a file that has none yet. */
  unit: string;
  /** One whole import statement, at the start of a text. */
  importStatement: RegExp;
  /** What makes a definition visible, or local. It stays when a rewrite leaves it out. */
  visibility?: RegExp;
  /** What may come before a file's imports, other than comments. */
  header?: RegExp;
  /** The code that ends a file, above which new definitions go. */
  footer?: RegExp;
}

const PYTHON: Syntax = {
  name: "python",
  comment: "#",
  unit: "    ",
  importStatement: /^(?:from [\w.]+ import *\([^)]*\)|(?:from [\w.]+ )?import (?:\\\n|[^\n#;])*[^\s#;])/,
  header: /^[ru]?(?:"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*')/i,
  footer: /^if __name__ *==/m,
};
const SCRIPT: Syntax = {
  name: "script",
  comment: "//",
  unit: "  ",
  importStatement:
    /^(?:import\b(?:[\s\w$*,{}]*\bfrom)? *["'][^"'\n]+["'](?: with *\{[^}]*\})?|(?:const|let|var) [\s\w$,:{}]+= *require\([^)\n]*\)[\w.]*(?=;| *(?:\n|$|\/\/)));?/,
  visibility: /^export (?:default )?/,
  header: /^["']use [\w ]+["'];?/,
  footer: /^(?:module\.exports *=|export default \w+;?$)/m,
};
const GO: Syntax = {
  name: "go",
  comment: "//",
  unit: "\t",
  importStatement: /^import *(?:\([^)]*\)|(?:[\w.]+ +)?"[^"\n]+")/,
  header: /^package \w+/,
};
const RUST: Syntax = {
  name: "rust",
  comment: "//",
  unit: "    ",
  importStatement: /^(?:pub(?:\([^)]*\))? )?use [^;]+;/,
  visibility: /^pub(?:\([^)]*\))? /,
  header: /^#!\[[^\]]*\]/,
  footer: /^#\[cfg\(test\)\]\s*mod \w+ *\{/m,
};
const LUA: Syntax = {
  name: "lua",
  comment: "--",
  unit: "  ",
  importStatement: /^local \w+ *= *require *(?:\([^)\n]*\)|["'][^"'\n]+["'])[\w.]*(?= *(?:\n|$|--))/,
  visibility: /^local /,
  footer: /^return\b/m,
};

const SYNTAXES: Record<string, Syntax> = {
  python: PYTHON,
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  go: GO,
  rust: RUST,
  lua: LUA,
};

export function syntaxOf(path: string): Syntax {
  return SYNTAXES[LANGUAGES.require(path).name] ?? SCRIPT;
}

/** The length of the comment that `text` starts with, or 0. */
export function commentLength(text: string, { comment }: Syntax): number {
  const block = comment === "//" ? /^\/\*[\s\S]*?\*\// : comment === "--" ? /^--\[(=*)\[[\s\S]*?\]\1\]/ : undefined;
  const isLine = text.startsWith(comment) || /^#!(?!\[)/.test(text);
  return (block?.exec(text) ?? (isLine ? /^.*/.exec(text) : undefined))?.[0].length ?? 0;
}
