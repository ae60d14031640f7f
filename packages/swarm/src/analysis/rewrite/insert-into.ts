import { constructOf, type EditTarget, membersOf, type Rewrite } from "./edit.ts";
import { readFragment, unwrap } from "./fragment.ts";
import { bindingsOf } from "./import-bindings.ts";
import { headerEnd, standingOf, takeImports, withImport } from "./imports.ts";
import { indentUnit, likelyBases, type Place, reindent } from "./indent.ts";
import { bareLines, indentAt, isInside, lineEnd, lineStart, type Span, startsLine } from "./lines.ts";
import { refusePlaceholder } from "./placeholder.ts";
import { appendPlain } from "./plain-edits.ts";
import { commentsAbove } from "./preamble.ts";
import { definitionGap } from "./spacing.ts";
import { applyChecked, firstAccepted } from "./verify.ts";

/** Adds imports to the file, and other code to construct `index`, a file or a class. What is there already is not added again. */
export async function insertInto({ source, ...given }: EditTarget & { source: string }): Promise<Rewrite> {
  const target = await withBlockForCode(given);
  const { editing } = target;
  const code = unwrap(source);
  if (code === "") return { refusal: "The source is empty. Send the import or the definition to add." };
  if (target.parsed.isPlain) return appendPlain(target, source);
  const { statements, rest } = takeImports(editing.imports?.fromBlockLine?.(code) ?? code, editing);
  let result: Rewrite = rest === "" ? { text: target.text, parsed: target.parsed } : await insertCode(target, rest);
  const doubt = "refusal" in result ? undefined : result.doubt;
  for (const binding of statements.flatMap((statement) => bindingsOf(statement, editing))) {
    if ("refusal" in result) return result;
    const current: EditTarget = { ...target, ...result };
    const standing = standingOf(current, binding);
    if (standing === "taken") {
      return {
        refusal: `${binding.local} already names something else in this file. Use that, or import it under another name.`,
      };
    }
    if (standing === "missing")
      result = await applyChecked(current, [0, current.text.length], withImport(current, binding));
  }
  return doubt && !("refusal" in result) ? { ...result, doubt } : result;
}

/** A file that holds its code in blocks may have none yet. */
async function withBlockForCode(target: EditTarget): Promise<EditTarget> {
  const { blocks } = target.editing;
  if (!blocks || target.index !== 0 || blocks.main(target.text)) return target;
  const text = blocks.withMain(target.text);
  return { ...target, text, parsed: await target.parser.parse(target.path, text) };
}

async function insertCode(given: EditTarget, code: string): Promise<Rewrite> {
  const { editing } = given;
  const target = editing.looseMethods?.code.test(code) ? { ...given, index: 0 } : given;
  const { text, parsed } = target;
  const { type, start, end, name } = constructOf(target);
  if (["function", "method", "import"].includes(type)) {
    return {
      refusal: `Only an import can be added from ${name}. For a new definition, ask your parent with send_message.`,
    };
  }
  const { strings, constructs } = await readFragment(target, code);
  const placeholder = refusePlaceholder(code, strings, "");
  if (placeholder) return placeholder;
  const lines = (of: string): string => `\n${bareLines(of).join("\n")}\n`;
  if (lines(text.slice(start, end)).includes(lines(code))) return { text, parsed };
  const unit = indentUnit(text, parsed.strings, editing);
  const isDefinition = constructs.length > 0;
  const { span, before, after, indent } =
    type === "file" ? spotInFile(target, isDefinition) : spotInClass(target, isDefinition, unit);
  const place: Place = { indent, unit, editing, old: "" };
  return firstAccepted(likelyBases(code, strings, place), (base) =>
    applyChecked(target, span, before + reindent(code, strings, base, place) + after),
  );
}

interface Spot {
  span: Span;
  before: string;
  after: string;
  indent: string;
}

/** A definition goes last, but above the code that ends the file. A constant goes below the imports. */
function spotInFile(target: EditTarget, isDefinition: boolean): Spot {
  const { text, parsed, editing } = target;
  const gap = definitionGap(target, 0);
  const block = editing.blocks?.main(text);
  const { start = 0, end: stop = text.length, indent = "" } = block ?? {};
  const first = membersOf(parsed, 0).find((member) => member.start >= start && member.start < stop);
  const footers = editing.footer ? [...text.matchAll(new RegExp(editing.footer, "gm"))] : [];
  const footer = footers.findLast(
    ({ index }) => index >= start && index < stop && !isInside(parsed.strings, index),
  )?.index;
  const limit = isDefinition || !first || indentAt(text, first.start) !== indent ? footer : first.start;
  const above = limit === undefined ? stop : Math.max(commentsAbove(text, limit), headerEnd(text, editing));
  const end = text.slice(0, above).trimEnd().length;
  if (text.trim() === "") return { span: [0, text.length], before: "", after: "\n", indent: "" };
  if (end === 0) return { span: [0, 0], before: "", after: gap, indent: "" };
  if (block && end <= start) return { span: [start, start], before: "\n", after: above < stop ? "\n" : "", indent };
  const at = Math.min(stop, lineEnd(text, end));
  return { span: [at, at], before: isDefinition ? gap : "\n\n", after: "", indent };
}

function spotInClass(target: EditTarget, isDefinition: boolean, unit: string): Spot {
  const { text, parsed, index, editing } = target;
  const { headStart, end } = constructOf(target);
  const member = membersOf(parsed, index).find(({ start }) => startsLine(text, start));
  const outer = indentAt(text, headStart);
  const indent = member ? indentAt(text, member.start) : outer + unit;
  const gap = isDefinition ? definitionGap(target, index) : "\n";
  const lastLine = text.slice(lineStart(text, end), end);
  const classEnd = editing.classEnd instanceof RegExp ? editing.classEnd.exec(lastLine)?.[0] : editing.classEnd;
  if (classEnd === undefined) {
    const at = lineEnd(text, end);
    return { span: [at, at], before: gap, after: "", indent };
  }
  const close = text.lastIndexOf(classEnd, end - 1);
  const last = text.slice(0, Math.max(close, headStart)).trimEnd().length;
  const before = text[last - 1] === "{" ? "\n" : gap;
  if (startsLine(text, close)) return { span: [last, last], before, after: "", indent };
  return { span: [last, Math.max(last, close)], before, after: `\n${outer}`, indent };
}
