import { constructOf, type EditTarget, type Rewrite } from "./edit.ts";
import { readFragment, unwrap } from "./fragment.ts";
import { indentUnit, likelyBases, type Place, reindent } from "./indent.ts";
import {
  bareLines,
  escapeRegExp,
  indentAt,
  indentOf,
  isInside,
  lineEnd,
  lineStart,
  type Span,
  startsLine,
} from "./lines.ts";
import { refusePlaceholder } from "./placeholder.ts";
import { replacePlain } from "./plain-edits.ts";
import { docStart } from "./preamble.ts";
import { applyChecked, firstAccepted } from "./verify.ts";

/** Replaces the one place where a construct, or its doc comment, holds `oldText`, however that is indented. */
export async function replaceWithin({
  oldText,
  newText,
  ...target
}: EditTarget & { oldText: string; newText: string }): Promise<Rewrite> {
  const { text, parsed, editing } = target;
  const exact = parsed.isPlain && replacePlain(target, oldText, newText);
  if (exact) return exact;
  const construct = constructOf(target);
  const bounds: Span = construct.type === "file" ? [0, text.length] : [docStart(text, construct), construct.end];
  const old = unwrap(oldText);
  if (old === "") return { refusal: "The old text is empty. Quote the lines to replace." };
  const spans = findAll(text, bounds, old);
  const [span] = spans;
  if (!span)
    return { refusal: `The old text is not in ${construct.name}. Copy it exactly from the source as it is now.` };
  if (spans.length > 1) {
    return {
      refusal: `The old text is in ${construct.name} ${spans.length} times. Quote more of the lines around the one you mean.`,
    };
  }
  const code = unwrap(newText);
  if (code === "") return applyChecked(target, withItsSpace(text, span, bounds), "");
  if (isInside(parsed.strings, span[0]) && isInside(parsed.strings, span[1]) && text.slice(...span) === old.trim()) {
    return applyChecked(target, span, code.trimStart());
  }
  const { strings } = await readFragment(target, code);
  const placeholder = refusePlaceholder(code, strings, text.slice(...span));
  if (placeholder) return placeholder;
  const place: Place = {
    indent: indentAt(text, span[0]),
    unit: indentUnit(text, parsed.strings, editing),
    editing,
    old: text.slice(...span),
  };
  // The first line may move too: `    x` to `        x` is an edit.
  const shift =
    indentOf(old) && indentOf(code) && startsLine(text, span[0]) ? indentOf(code).length - indentOf(old).length : 0;
  const indent = shift > 0 ? place.indent + indentOf(code).slice(-shift) : place.indent.slice(-shift);
  const start = shift === 0 ? span[0] : lineStart(text, span[0]);
  const quoted = quotedBase(old, place);
  const bases = quoted !== undefined && indentOf(code) === "" ? [quoted] : [];
  return firstAccepted([...new Set([...bases, ...likelyBases(code, strings, place)])], (base) => {
    const moved = reindent(code, strings, base, { ...place, indent });
    return applyChecked(target, [start, span[1]], shift === 0 ? moved.trimStart() : moved);
  });
}

/** Whole lines are preferred, so that `x = 1` is not also found in `max = 10`. */
function findAll(text: string, [start, end]: Span, old: string): Span[] {
  const pattern = new RegExp(bareLines(old).map(escapeRegExp).join("[ \\t]*\\n\\s*"), "g");
  const all = [...text.slice(start, end).matchAll(pattern)].map(
    ({ 0: found, index }): Span => [start + index, start + index + found.length],
  );
  const whole = all.filter(([from, to]) => startsLine(text, from) && text.slice(to, lineEnd(text, to)).trim() === "");
  return whole.length > 0 ? whole : all;
}

/** The indentation that the model writes at, as the last line of its quotation shows. */
function quotedBase(old: string, { indent, old: actual }: Place): string | undefined {
  if (!old.includes("\n")) return undefined;
  const lost = indentAt(actual, actual.length).length - indentAt(old, old.length).length;
  return lost >= 0 && lost <= indent.length ? indent.slice(lost) : undefined;
}

/** Deleted lines leave no empty line behind, and a deleted word no space. */
function withItsSpace(text: string, [start, end]: Span, [first, last]: Span): Span {
  const isLines = startsLine(text, start) && text.slice(end, lineEnd(text, end)).trim() === "";
  if (!isLines) return [start, end + (text[end] === " " && /^$|\s/.test(text[start - 1] ?? "") ? 1 : 0)];
  const above = first + text.slice(first, start).trimEnd().length;
  const below = last - text.slice(end, last).trimStart().length;
  if (above === first) return [start, below];
  if (below === last) return [above, end];
  // Of the gaps above and below, the wider one stays.
  const breaks = (from: number, to: number): number => text.slice(from, to).split("\n").length;
  const closes = /[})\]]/.test(text[below] ?? "");
  const keepsAbove = !closes && (breaks(above, start) > breaks(end, below) || /[:{]/.test(text[above - 1] ?? ""));
  return keepsAbove ? [lineStart(text, start), lineStart(text, below)] : [lineEnd(text, above), lineEnd(text, end)];
}
