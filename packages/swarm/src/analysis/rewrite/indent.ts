import type { EditingRules } from "./editing-rules.ts";
import { indentAt, indentOf, isInside, type Span } from "./lines.ts";

/** Where a piece of code is going. */
export interface Place {
  indent: string;
  /** One level of the file's indentation. */
  unit: string;
  editing: EditingRules;
  /** The code that it replaces. */
  old: string;
}

/** The step by which the file most often indents. */
export function indentUnit(text: string, strings: readonly Span[], editing: EditingRules): string {
  const counts = new Map<string, number>();
  for (const match of text.slice(0, 50_000).matchAll(/^([ \t]*)\S.*(?:[:{)>]|then|do)\n+(?=\1(\t| +)\S)/gm)) {
    const step = match[2] ?? "";
    if (!isInside(strings, match.index)) counts.set(step, (counts.get(step) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? editing.unit;
}

/**
 * The indentation that `code` may have been written at, likeliest first. Models often trim only the first line,
 * which leaves the rest where it stands in the file.
 */
export function likelyBases(code: string, strings: readonly Span[], { indent, old }: Place): string[] {
  const [first = "", ...rest] = codeLines(code, strings);
  const own = indentOf(first);
  const depths = rest.map((line) => indentOf(line).length);
  const least = depths.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  if (own !== "" || indent === "" || rest.length === 0) return [own];
  // Lines that did not change show it best.
  const known = new Set(old.split("\n"));
  const lead = rest.reduce((sum, line) => sum + Number(known.has(line)) - Number(known.has(indent + line)), 0);
  if (lead > 1) return [indent, own];
  if (least < indent.length) return [own];
  const opensBlock = /(?:[:{([]|=>|\bthen|\bdo)\s*$/.test(first);
  return lead < 0 || (opensBlock && depths[0] === indent.length) ? [own, indent] : [indent, own];
}

/** Moves `code` from the indentation `base` to its place, in the file's tabs or spaces. Strings keep their text. */
export function reindent(code: string, strings: readonly Span[], base: string, place: Place): string {
  const steps = codeLines(code, strings).map((line) => indentOf(line).slice(base.length));
  const step = steps.filter((found) => found.length > 1 || found === "\t").sort((a, b) => a.length - b.length)[0];
  const isTabbed = (indent: string): boolean => indent.startsWith("\t");
  // Code that mixes tabs and spaces already is left to do so.
  const isForeign = step !== undefined && isTabbed(step) !== isTabbed(place.unit) && !place.old.includes(`\n${step}`);
  const move = (line: string): string => {
    if (line.trim() === "") return line;
    const own = indentOf(line);
    // A line to the left of the base keeps its distance from it.
    if (own.length < base.length) return place.indent.slice(base.length - own.length) + line.slice(own.length);
    const deeper = own.slice(base.length);
    return place.indent + (isForeign ? deeper.replaceAll(step, place.unit) : deeper) + line.slice(own.length);
  };
  const fixed = strings.filter((span) => !movesWithCode(code, span, move, place));
  let offset = 0;
  const lines = code.split("\n").map((line, index) => {
    const start = offset;
    offset += line.length + 1;
    if (index === 0) return place.indent + line.trimStart();
    return isInside(fixed, start) ? line : move(line);
  });
  return lines.join("\n");
}

/** True of a string that the model moved along with the code, and of a docstring that is lined up with it. */
function movesWithCode(
  code: string,
  [start, end]: Span,
  move: (line: string) => string,
  { old, editing }: Place,
): boolean {
  const literal = code.slice(start, end);
  if (old.includes(literal)) return false;
  const [first = "", ...rest] = literal.split("\n");
  if (old.includes([first, ...rest.map(move)].join("\n"))) return true;
  const isDocstring = editing.beforeDocstring?.test(code.slice(Math.max(0, start - 200), start));
  const indent = indentAt(code, start);
  const indents = rest.filter((line) => line.trim()).map(indentOf);
  return isDocstring === true && indents.includes(indent) && indents.every((found) => found.startsWith(indent));
}

function codeLines(code: string, strings: readonly Span[]): string[] {
  return [...code.matchAll(/^.*\S.*$/gm)].filter(({ index }) => !isInside(strings, index)).map(([line]) => line);
}
