import { type Binding, type EditingRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";
import { lastWord } from "../../rewrite/import-bindings.ts";
import { indentAt, insertAt } from "../../rewrite/lines.ts";
import { commentsAbove } from "../../rewrite/preamble.ts";
import { goMoves } from "./moves.ts";

export const goEditing: EditingRules = {
  lineComment: "//",
  unit: "\t",
  moves: goMoves,
  blockComment: SLASH_STAR_COMMENT,
  header: /^package \w+/,
  imports: {
    statement: /^import *(?:\([^)]*\)|(?:[\w.]+ +)?"[^"\n]+")/,
    bindings,
    intoBlock,
    fromBlockLine: (code) => (/^\s*(?!import)(?:[\w.]+ )?"[^"]+"$/.test(code) ? `import ${code.trim()}` : code),
    inPlaceOf: (statements, old) =>
      old.startsWith("import") ? statements : statements.replace(/^(\s*)import +/gm, "$1"),
    isUsed: ({ local }, text) =>
      !local || new RegExp(`(?<![\\w/])${local}\\.\\w`).test(text.replace(/^\s*\/\/.*/gm, "")),
    dropsHeader: true,
  },
  classEnd: "}",
  looseMethods: { code: /^\s*func /m, signature: /^func \(/ },
  demoFunction: "main",
  mayRepeat: ({ signature }) => signature.startsWith("func init("),
};

function bindings(code: string): Binding[] {
  return [...code.replace(/^import/, "").matchAll(/(?:([\w.]+) +)?"([^"]+)"/g)].map(([spec, alias, module = ""]) => ({
    module,
    item: "",
    local: alias === "_" || alias === "." ? "" : (alias ?? lastWord(module.replace(/[/.]v\d+$/, ""))),
    statement: `import ${spec}`,
  }));
}

function intoBlock(text: string, { module, statement }: Binding): string | undefined {
  const block = /^import \(\n((?:(?!\)).*\n)*)\)/m.exec(text);
  if (!block) return undefined;
  const start = block.index + "import (\n".length;
  const isStandard = (path: string): boolean => !/^[^/]*\./.test(path);
  const specs = [...(block[1] ?? "").matchAll(/^[ \t]*(?:[\w.]+ +)?"([^"]+)".*\n/gm)];
  const group = specs.filter(([, path = ""]) => isStandard(path) === isStandard(module));
  const line = `${indentAt(text, start + (specs[0]?.index ?? 0)) || "\t"}${statement.slice("import ".length)}\n`;
  const previous = group.findLast(([, path = ""]) => path < module);
  if (previous) return insertAt(text, start + previous.index + previous[0].length, line);
  if (group[0]) return insertAt(text, commentsAbove(text, start + group[0].index), line);
  const gap = specs.length > 0 ? "\n" : "";
  return isStandard(module)
    ? insertAt(text, start, line + gap)
    : insertAt(text, block.index + block[0].length - 1, gap + line);
}
