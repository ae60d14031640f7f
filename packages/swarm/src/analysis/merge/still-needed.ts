import type { Binding, EditingRules } from "../rewrite/editing-rules.ts";
import { bindingsOf } from "../rewrite/import-bindings.ts";
import { splitLines } from "../text/hunks.ts";
import type { Source } from "./blocks.ts";

/** A word that is not the name of a member. */
const NAME = /(?<![\p{L}\p{N}_$]|(?<!\.)\.)[\p{L}_$][\p{L}\p{N}_$]*/gu;

/** The imports that a merge took out of `current`, and that code uses which the edit knew nothing of. */
export function neededImports(
  editing: EditingRules,
  versions: Record<"proposed" | "current" | "merged", Source>,
): Binding[] {
  const { proposed, current, merged } = versions;
  const remaining = new Set(importsOf(editing, merged).map(nameOf));
  const dropped = importsOf(editing, current).filter((binding) => !remaining.has(nameOf(binding)));
  if (dropped.length === 0) return [];
  const known = new Set(codeOf(proposed));
  const later = codeOf(merged).filter((line) => !known.has(line) && !line.trimStart().startsWith(editing.lineComment));
  const used = new Set(later.flatMap((line) => line.match(NAME) ?? []));
  return dropped.filter((binding) => used.has(nameOf(binding).split(".")[0] ?? ""));
}

/** Whether two texts differ only in how their imports are laid out. */
export function isSameCode(editing: EditingRules, a: Source, b: Source): boolean {
  const gist = (source: Source): string =>
    JSON.stringify([
      codeOf(source),
      importsOf(editing, source)
        .map(({ module, local }) => `${module} ${local}`)
        .sort(),
    ]);
  return gist(a) === gist(b);
}

/** Python's `import os.path` has no name of its own, and is used by its module's. */
function nameOf({ local, module }: Binding): string {
  return local || module;
}

function importsOf(editing: EditingRules, { text, parsed }: Source): Binding[] {
  return parsed.constructs
    .filter(({ type, parent }) => type === "import" && parent === 0)
    .flatMap(({ headStart, end }) => bindingsOf(text.slice(headStart, end), editing));
}

/** The lines that are neither blank nor part of an import. */
function codeOf({ text, parsed }: Source): string[] {
  const lines = splitLines(text);
  for (const { type, startLine, endLine } of parsed.constructs)
    if (type === "import") lines.fill("", startLine - 1, endLine);
  return lines.filter((line) => line.trim());
}
