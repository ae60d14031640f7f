import { areOverloads, familyOf } from "../model/overloads.ts";
import { completeSource } from "./complete-source.ts";
import { constructOf, type EditTarget, membersOf, type Rewrite, type Rewritten } from "./edit.ts";
import type { EditingRules } from "./editing-rules.ts";
import { readFragment, unwrap } from "./fragment.ts";
import { missingImports, takeImports } from "./imports.ts";
import { indentUnit, likelyBases, type Place, reindent } from "./indent.ts";
import { type Isolated, isolate } from "./isolate.ts";
import { indentAt, lineStart, startsLine } from "./lines.ts";
import { refusePlaceholder } from "./placeholder.ts";
import { rewritePlain } from "./plain-edits.ts";
import { docStart, readPreamble } from "./preamble.ts";
import { definitionGap } from "./spacing.ts";
import { applyChecked, firstAccepted } from "./verify.ts";

/**
 * Replaces a construct, with its doc comment, by a model's new source. No other byte of the file changes.
 * A doc comment, decorator, attribute, `export`, `pub` or `local` that the source leaves out stays: it takes
 * `replaceWithin` to remove one.
 */
export async function rewriteConstruct({ source, ...target }: EditTarget & { source: string }): Promise<Rewrite> {
  const code = unwrap(source);
  if (code === "")
    return { refusal: "The source is empty. Send all of the new source. To be deleted, ask your parent." };
  if (target.parsed.isPlain) return rewritePlain(target, source);
  // Some models escape their line breaks twice.
  const unescaped = !code.includes("\n") && code.includes("\\n") ? [unwrap(unescapeOnce(code))] : [];
  return firstAccepted([code, ...unescaped], async (candidate) => {
    const { type } = constructOf(target);
    const result = await (type === "file" || type === "import" ? replaceWhole : replaceDefinition)(target, candidate);
    return "refusal" in result ? ((await asMember(target, candidate)) ?? result) : result;
  });
}

async function replaceWhole(target: EditTarget, source: string): Promise<Rewrite> {
  const { text } = target;
  const { type, start, end } = constructOf(target);
  const { strings, constructs } = await readFragment(target, source);
  const placeholder = refusePlaceholder(source, strings, text);
  if (placeholder) return placeholder;
  if (type === "file") {
    const result = await applyChecked(
      target,
      [0, text.length],
      source + (text.trim() ? text.slice(text.trimEnd().length) : "\n"),
    );
    return "refusal" in result ? result : (refuseLoss(target, result, 0) ?? result);
  }
  if (constructs.some((found) => found.type !== "import")) {
    return { refusal: "You are an import. Send only import statements, and ask for other changes with send_message." };
  }
  const place = placeOf(target, start, end);
  const moved = reindent(source, strings, likelyBases(source, strings, place)[0] ?? "", place).trimStart();
  return applyChecked(target, [start, end], target.editing.imports?.inPlaceOf?.(moved, place.old) ?? moved);
}

async function replaceDefinition(target: EditTarget, source: string): Promise<Rewrite> {
  const { text } = target;
  const construct = constructOf(target);
  const { editing } = target;
  const { statements, rest } = takeImports(source, editing);
  const isolated = await isolate(target, alignFirstLine(rest, construct.name, editing));
  if ("refusal" in isolated) return isolated;
  const start = docStart(text, construct);
  const place = placeOf(target, start, construct.end);
  const { preamble, body, notes } = completeSource(target, isolated.own, start);
  const { strings } = await readFragment(target, body);
  const placeholder = refusePlaceholder(body, strings, place.old);
  if (placeholder) return placeholder;
  const beside = await besideCode(target, isolated, place);
  if ("refusal" in beside) return beside;

  const result = await firstAccepted(likelyBases(body, strings, place), async (base) => {
    const piece = beside.before + preamble + reindent(body, strings, base, place).trimStart() + beside.after;
    const applied = await applyChecked(target, [start, construct.end], piece);
    if ("refusal" in applied) return applied;
    const from = start + beside.before.length;
    const index = applied.parsed.constructs.findIndex(
      (made) =>
        made.type !== "file" && made.type !== "import" && made.start >= from && made.start <= from + preamble.length,
    );
    if (index >= 0 || applied.text === text) return refuseLoss(target, applied, index) ?? applied;
    return {
      refusal: `The source is not a whole definition. Send all of ${construct.name}, from its first line: ${construct.signature}`,
    };
  });
  if ("refusal" in result) return result;
  const imports = missingImports({ ...target, ...result }, statements);
  return { ...result, ...(imports.length > 0 && { imports }), ...(notes.length > 0 && { notes }) };
}

/** New helpers and constants that came with the source, ready to stand before and after it. */
async function besideCode(
  target: EditTarget,
  { before, after }: Isolated,
  place: Place,
): Promise<{ before: string; after: string } | { refusal: string }> {
  const construct = constructOf(target);
  const beside = { before: "", after: "" };
  for (const [index, code] of [...before, ...after].entries()) {
    const { strings } = await readFragment(target, code);
    const placeholder = refusePlaceholder(code, strings, "");
    if (placeholder) return placeholder;
    if (!startsLine(target.text, construct.start))
      return { refusal: `Send only ${construct.name}: there is no room beside it.` };
    const moved = reindent(code, strings, indentAt(code, 0), place);
    const gap = definitionGap(target, construct.parent);
    if (index < before.length) beside.before += moved.trimStart() + gap + place.indent;
    else beside.after += gap + moved;
  }
  return beside;
}

/** A class or a file that comes back with only the members that changed must not lose the others. */
function refuseLoss(target: EditTarget, { parsed }: Rewritten, index: number): { refusal: string } | undefined {
  const { type, name } = constructOf(target);
  if (type === "function" || type === "method" || index < 0) return undefined;
  const old = membersOf(target.parsed, target.index);
  const made = membersOf(parsed, index);
  const lost = old.filter((member) => !made.some((other) => other.name === member.name));
  const isPlainRemoval =
    lost.length <= old.length / 2 && made.every((member) => old.some((other) => other.bodyHash === member.bodyHash));
  if (made.length >= old.length || lost.length === 0 || isPlainRemoval) return undefined;
  const names = lost
    .slice(0, 5)
    .map((member) => member.name)
    .join(", ");
  return {
    refusal: `The source leaves out ${names}, which would be deleted. Send all of ${name}, or change or remove one part with edit_self.`,
  };
}

/** A class or a file that was sent just one of its members means that member. */
async function asMember(target: EditTarget, source: string): Promise<Rewrite | undefined> {
  const tops = (await readFragment(target, source)).constructs.filter(({ isTop, type }) => isTop && type !== "import");
  const [member, other] = membersOf(target.parsed, target.index).filter((each) =>
    tops.some((top) => top.name === each.name && (!areOverloads(top, each) || familyOf(each) === each.qualifiedName)),
  );
  if (!member || other || tops.length !== 1 || member.name === constructOf(target).name) return undefined;
  const result = await replaceDefinition({ ...target, index: target.parsed.constructs.indexOf(member) }, source);
  return "refusal" in result || result.text === target.text ? undefined : result;
}

/** A decorator or a comment on the first line, trimmed by the model, goes back in line with the definition. */
function alignFirstLine(source: string, name: string, editing: EditingRules): string {
  const { head } = readPreamble(source, name, editing);
  return lineStart(source, head) > 0 ? indentAt(source, head) + source.trimStart() : source;
}

function placeOf({ text, parsed, editing }: EditTarget, start: number, end: number): Place {
  return {
    indent: indentAt(text, start),
    unit: indentUnit(text, parsed.strings, editing),
    editing,
    old: text.slice(start, end),
  };
}

function unescapeOnce(code: string): string {
  return code.replace(/\\([nt"\\])/g, (_, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter);
}
