import { constructOf, type EditTarget } from "./edit.ts";
import { commentLength } from "./editing-rules.ts";
import { bareLines, indentAt, lineEnd } from "./lines.ts";
import { isPlaceholder } from "./placeholder.ts";
import { commentsAbove, mergePreambles, readPreamble, writePreamble } from "./preamble.ts";

/** Gives the source back what it left out before its head, and takes away what the file has around it already. */
export function completeSource(
  target: EditTarget,
  source: string,
  start: number,
): { preamble: string; body: string; notes: string[] } {
  const { text } = target;
  const construct = constructOf(target);
  const { editing } = target;
  const oldSource = text.slice(start, construct.end);
  const old = readPreamble(oldSource, construct.name, editing);
  const given = readPreamble(source, construct.name, editing);
  const above = new Set(bareLines(text.slice(commentsAbove(text, start), start)));
  const fresh = given.items.filter(
    (item) => item.kind !== "comment" || !bareLines(item.text).every((line) => above.has(line) || isPlaceholder(line)),
  );
  const { items, kept } = mergePreambles(old.items, fresh, editing);
  const isAsBefore = items.length === old.items.length && items.every((item, at) => item.text === old.items[at]?.text);
  const preamble = isAsBefore ? oldSource.slice(0, old.head) : writePreamble(items, indentAt(text, start));

  const oldBody = oldSource.slice(old.head);
  let body = source.slice(given.head);
  body = editing.completeDeclaration?.(body, oldBody, construct.name) ?? body;
  const visibility = editing.visibility?.exec(oldBody)?.[0];
  if (visibility && !editing.visibility?.test(body) && !editing.withoutVisibility?.test(body)) {
    body = visibility + body;
    kept.push(visibility.trim());
  }
  const trailing = text.slice(construct.end, lineEnd(text, construct.end)).trim();
  if ((trailing === "," || commentLength(trailing, editing) > 0) && body.endsWith(trailing)) {
    body = body.slice(0, -trailing.length).trimEnd();
  }
  const notes = kept.map(
    (item) => `${item} was left out, and stays. To remove it, replace that text by nothing with edit_self.`,
  );
  return { preamble, body: indentAt(source, given.head) + body, notes };
}
