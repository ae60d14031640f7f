import type { Binding, EditingRules } from "../rewrite/editing-rules.ts";
import { bindingsOf } from "../rewrite/import-bindings.ts";
import { splitLines } from "../text/hunks.ts";
import type { Source } from "./blocks.ts";

/** A word that is not the name of a member. */
const NAME = /(?<![\p{L}\p{N}_$]|(?<!\.)\.)[\p{L}_$][\p{L}\p{N}_$]*/gu;
const OWN_MEMBER = /(?<=\b(?:self|this)\.)[\p{L}_$#][\p{L}\p{N}_$]*/gu;

/** The imports that a merge took out of `current`, and that code uses which the edit knew nothing of. */
export function neededImports(
  editing: EditingRules,
  versions: Record<"proposed" | "current" | "merged", Source>,
): Binding[] {
  const { proposed, current, merged } = versions;
  const remaining = new Set(importsOf(editing, merged).map(nameOf));
  const dropped = importsOf(editing, current).filter((binding) => !remaining.has(nameOf(binding)));
  if (dropped.length === 0) return [];
  const used = new Set(laterCode(editing, proposed, merged).match(NAME));
  return dropped.filter((binding) => used.has(nameOf(binding).split(".")[0] ?? ""));
}

/** The name of a definition that a merge took out of `current`, and that code uses which the edit knew nothing of. */
export function neededDefinition(
  editing: EditingRules,
  { proposed, current, merged }: Record<"proposed" | "current" | "merged", Source>,
): string | undefined {
  const remaining = new Set([
    ...merged.parsed.constructs.map(({ name }) => name),
    ...importsOf(editing, merged).map(nameOf),
  ]);
  const dropped = current.parsed.constructs.filter(({ type, name }) => type !== "import" && !remaining.has(name));
  if (dropped.length === 0) return undefined;
  const later = laterCode(editing, proposed, merged);
  const [names, members] = [new Set(later.match(NAME)), new Set(later.match(OWN_MEMBER))];
  return dropped.find(({ name, parent }) => (parent === 0 ? names : members).has(name))?.name;
}

function laterCode(editing: EditingRules, proposed: Source, merged: Source): string {
  const known = new Set(codeOf(proposed));
  return codeOf(merged)
    .filter((line) => !known.has(line) && !line.trimStart().startsWith(editing.lineComment))
    .join("\n");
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
