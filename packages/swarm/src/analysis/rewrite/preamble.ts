import type { Construct } from "../model/construct.ts";
import { commentLength, type EditingRules } from "./editing-rules.ts";
import { escapeRegExp, indentAt, lineStart, startsLine } from "./lines.ts";

/** A comment, decorator or attribute above a definition. Lines after its first are relative to that. */
export interface Item {
  kind: "doc" | "comment" | "decorator";
  text: string;
  /** What follows on the same line is the next item, or the definition. */
  isInline: boolean;
}

/** Where a construct starts once its doc comment is counted: a `/**` block, or lines from `///`, `---` or `// Name …`. */
export function docStart(text: string, { start, name, type }: Construct): number {
  if (type === "file" || type === "import" || !startsLine(text, start)) return start;
  const above = commentsAbove(text, start);
  const block = /^[ \t]*\/\*\*(?:(?!\*\/)[\s\S])*\*\/\s*$(?![\s\S])/m;
  const lines = /^[ \t]*(?:\/\/\/(?! *<)|---(?!-)).*\n(?:[ \t]*(?:\/\/|--).*\n)*(?![\s\S])/m;
  const named = new RegExp(`^[ \\t]*// (?:An? |The )?${escapeRegExp(name)} .*\\n(?:[ \\t]*//.*\\n)*(?![\\s\\S])`, "m");
  const comments = text.slice(above, lineStart(text, start));
  const at = (block.exec(comments) ?? lines.exec(comments) ?? named.exec(comments))?.index;
  return at === undefined ? start : above + at + indentAt(text, above + at).length;
}

/** The start of the comment lines that stand directly above the line of `offset`, or else of that line. */
export function commentsAbove(text: string, offset: number): number {
  let start = lineStart(text, offset);
  while (start > 0) {
    const previous = lineStart(text, start - 1);
    const line = text.slice(previous, start).trim();
    const opening = line.endsWith("*/") ? text.lastIndexOf("/*", start - 4) : -1;
    if (opening >= 0 && startsLine(text, opening)) start = lineStart(text, opening);
    else if (/^(?:#(?![![\w])|\/\/(?!!)|--(?!\w))/.test(line)) start = previous;
    else break;
  }
  return start;
}

/** The items that `source` starts with, and the offset of what follows them. */
export function readPreamble(source: string, name: string, editing: EditingRules): { items: Item[]; head: number } {
  const items: Item[] = [];
  let at = source.length - source.trimStart().length;
  for (;;) {
    const rest = source.slice(at);
    const comment = commentLength(rest, editing);
    const length = comment || decoratorLength(rest, editing);
    if (length === 0) return { items, head: at };
    const gap = /^\s*/.exec(rest.slice(length))?.[0] ?? "";
    const raw = rest.slice(0, length);
    const startsDoc = new RegExp(`^(?:/\\*\\*|///|---|// (?:An? |The )?${escapeRegExp(name)} )`).test(raw);
    const isDoc = startsDoc || (items.at(-1)?.kind === "doc" && items.at(-1)?.text.startsWith(editing.lineComment));
    // The first line may have lost its indentation, which the line after the item still shows.
    const indent = indentAt(source, at) || indentAt(source, at + length + gap.length);
    const text = raw.replaceAll(`\n${indent}`, "\n");
    items.push({ kind: comment ? (isDoc ? "doc" : "comment") : "decorator", text, isInline: !gap.includes("\n") });
    at += length + gap.length;
  }
}

/** The new items, with the old ones that they neither repeat nor replace. `kept` lists the decorators among those. */
export function mergePreambles(
  old: Item[],
  given: Item[],
  { decorators }: EditingRules,
): { items: Item[]; kept: string[] } {
  const partners = new Map<Item, Item>();
  const pair = (matches: (a: Item, b: Item) => boolean): void => {
    for (const item of old.filter((candidate) => !partners.has(candidate))) {
      const partner = given.find((other) => matches(item, other) && ![...partners.values()].includes(other));
      if (partner) partners.set(item, partner);
    }
  };
  pair((a, b) => a.text === b.text);
  pair((a, b) => a.kind === "decorator" && b.kind === "decorator" && decoratorName(a.text) === decoratorName(b.text));
  pair((a, b) => [a, b].every(({ text }) => decorators?.exclusive?.test(text)));
  const hasDoc = given.some(({ kind }) => kind === "doc");
  const items = [...given];
  const kept: string[] = [];
  let position = 0;
  for (const item of old) {
    const partner = partners.get(item);
    if (partner) position = items.indexOf(partner) + 1;
    else if (item.kind !== "doc" || !hasDoc) {
      while (item.kind === "decorator" && items[position]?.kind === "doc") position++;
      items.splice(position++, 0, item);
      if (item.kind === "decorator") kept.push(item.text);
    }
  }
  return { items, kept };
}

/** The items as they stand before a head at `indent`. The first line is not indented. */
export function writePreamble(items: Item[], indent: string): string {
  const written = items.map(({ text, isInline }) => text + (isInline ? " " : "\n")).join("");
  return written.replace(/\n(?!\n)/g, `\n${indent}`);
}

function decoratorName(text: string): string {
  const name = /^(?:@|#\[)\s*([\w.:$]*)/.exec(text)?.[1] ?? text;
  return name.split(".").at(-1) ?? name;
}

function decoratorLength(text: string, { decorators }: EditingRules): number {
  if (!decorators || !text.startsWith(decorators.start)) return 0;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(
    /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(?:# |\/\/ ).*|[\s\S]/g,
  )) {
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (depth === 0 && (token === "\n" || (decorators.sharesLine && token === " "))) return index;
  }
  return 0;
}
