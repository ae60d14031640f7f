import type { Construct } from "../model/construct.ts";
import { constructOf, type EditTarget } from "./edit.ts";
import { bareLines, indentAt, lineEnd } from "./lines.ts";
import { isPlaceholder } from "./placeholder.ts";
import { commentsAbove, mergePreambles, readPreamble, writePreamble } from "./preamble.ts";
import { commentLength, type Syntax, syntaxOf } from "./syntax.ts";

/** Gives the source back what it left out before its head, and takes away what the file has around it already. */
export function completeSource(
  target: EditTarget,
  source: string,
  start: number,
): { preamble: string; body: string; notes: string[] } {
  const { text } = target;
  const construct = constructOf(target);
  const syntax = syntaxOf(target.path);
  const oldSource = text.slice(start, construct.end);
  const old = readPreamble(oldSource, construct.name, syntax);
  const given = readPreamble(source, construct.name, syntax);
  const above = new Set(bareLines(text.slice(commentsAbove(text, start), start)));
  const fresh = given.items.filter(
    (item) => item.kind !== "comment" || !bareLines(item.text).every((line) => above.has(line) || isPlaceholder(line)),
  );
  const { items, kept } = mergePreambles(old.items, fresh);
  const isAsBefore = items.length === old.items.length && items.every((item, at) => item.text === old.items[at]?.text);
  const preamble = isAsBefore ? oldSource.slice(0, old.head) : writePreamble(items, indentAt(text, start));

  const oldBody = oldSource.slice(old.head);
  let body = withDeclaration(source.slice(given.head), oldBody, construct, syntax);
  const visibility = syntax.visibility?.exec(oldBody)?.[0];
  if (visibility && !syntax.visibility?.test(body) && !/^function \w+[.:]/.test(body)) {
    body = visibility + body;
    kept.push(visibility.trim());
  }
  const trailing = text.slice(construct.end, lineEnd(text, construct.end)).trim();
  if ((trailing === "," || commentLength(trailing, syntax) > 0) && body.endsWith(trailing)) {
    body = body.slice(0, -trailing.length).trimEnd();
  }
  const notes = kept.map(
    (item) => `${item} was left out, and stays. To remove it, replace that text by nothing with edit_self.`,
  );
  return { preamble, body: indentAt(source, given.head) + body, notes };
}

/** A JavaScript function that is a variable's value has one declaration and one semicolon, whatever came. */
function withDeclaration(body: string, old: string, { name }: Construct, syntax: Syntax): string {
  if (syntax.name !== "script") return body;
  const keyword = /^(?:export )?(?:const|let|var) /.exec(old)?.[0];
  const isValue = /^(?:async *)?(?:\(|<|function *\(|[\w$]+ *=>)/.test(body);
  const declared = !keyword
    ? body
    : isValue
      ? `${keyword}${name} = ${body}`
      : /^[\w$]+ *=/.test(body)
        ? keyword + body
        : body;
  if (!/^(?:export )?(?:const|let|var|type) /.test(declared)) return declared;
  const needsOne = old.endsWith(";") && !/\/\/.*$/.test(declared);
  return declared.replace(/;*$/, (found) => (found || needsOne ? ";" : ""));
}
