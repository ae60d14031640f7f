// Edits of the import statements that a file has, for when what they name has moved.
import type { EditTarget } from "./edit.ts";
import type { Binding } from "./editing-rules.ts";
import { bindingsOf } from "./import-bindings.ts";
import { escapeRegExp, indentAt, insertAt, lineEnd, lineStart, type Span, splice, startsLine } from "./lines.ts";

export interface Import {
  span: Span;
  bindings: Binding[];
}

/** Those inside functions and inner modules too. */
export function importsIn({ text, parsed, editing }: EditTarget): Import[] {
  return parsed.constructs
    .filter(({ type, qualifiedName }) => type === "import" && qualifiedName !== "")
    .map(({ headStart, end }) => ({
      span: [headStart, end],
      bindings: bindingsOf(text.slice(headStart, end), editing),
    }));
}

/** A statement with another module in it. Undefined if it does not spell the old one in one piece. */
export function respelled(code: string, from: string, to: string): string | undefined {
  const name = escapeRegExp(from);
  const at = [`(?<=["'])${name}(?=["'])`, `(?<![\\w.:])${name}(?![\\w.:])`]
    .map((pattern) => code.search(new RegExp(pattern)))
    .find((index) => index >= 0);
  return at === undefined ? undefined : splice(code, [at, at + from.length], to);
}

/** The text with one name taken out of a statement's list, and `statement` on the line below. */
export function withoutItem(text: string, { span }: Import, name: string, statement: string): string | undefined {
  const code = text.slice(...span);
  const pattern = `(?<=(?:[,{(]|\\bimport|^)\\s*)(?:type |(?:\\w+::)+)?${escapeRegExp(name)}(?:(?:\\s+as\\s+|: *)[\\w$]+)?(?=\\s*(?:[,})]|$))`;
  const found = new RegExp(pattern, "m").exec(code);
  const isAlone = startsLine(text, span[0]) && !/;\s*\w/.test(text.slice(span[1] - 1, lineEnd(text, span[1])));
  if (!found || !isAlone) return undefined;
  const [before, after] = [code.slice(0, found.index), code.slice(found.index + found[0].length)];
  const hasOwnLine = /\n[ \t]*$/.test(before) && /^,?[ \t]*\n/.test(after);
  const rest = hasOwnLine
    ? before.replace(/\n[ \t]*$/, "") + after.replace(/^,?[ \t]*/, "")
    : /^\s*,/.test(after)
      ? before + after.replace(/^\s*,[ \t]*/, "")
      : before.replace(/,\s*$/, "") + after;
  return splice(insertAt(text, lineEnd(text, span[1]), `\n${indentAt(text, span[0])}${statement}`), span, rest);
}

/** The text without the line that imports only this, which may be one of a block. */
export function withoutStatement(target: EditTarget, { statement, module }: Binding): string {
  const { text } = target;
  const found = importsIn(target).find(({ bindings }) => bindings.some((each) => each.statement === statement));
  if (!found) return text;
  const at = text.indexOf(`"${module}"`, found.span[0]);
  const [start, end] = found.bindings.length === 1 ? found.span : [at, at];
  return splice(text, [lineStart(text, start), lineEnd(text, end) + 1], "");
}
