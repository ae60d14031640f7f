// No parser can check an edit of plain text, and its tabs, blanks and fences may be content. So it is taken as written.
import type { EditTarget, Rewrite } from "./edit.ts";
import { unwrap } from "./fragment.ts";
import type { Span } from "./lines.ts";
import { refusePlaceholder } from "./placeholder.ts";
import { applyChecked } from "./verify.ts";

const FENCED_WHOLE = /^\s*(`{3,})[^\n`]*\n[\s\S]*\n\1\s*$/;

export function rewritePlain(target: EditTarget, source: string): Promise<Rewrite> {
  const { text } = target;
  const ending = text.trim() ? text.slice(text.trimEnd().length) : "\n";
  // The prompt shows the file in a fence, which models repeat.
  const isWrapped = FENCED_WHOLE.test(source) && (!text.trimStart().startsWith("```") || source.startsWith("````"));
  return put(target, [0, text.length], (isWrapped ? unwrap(source) : source.trimEnd()) + ending);
}

export function appendPlain(target: EditTarget, source: string): Promise<Rewrite> {
  const { text } = target;
  const span: Span = [text.trim() ? text.length : 0, text.length];
  const lineEnd = text.trim() && !text.endsWith("\n") ? "\n" : "";
  return put(target, span, `${lineEnd}${source.trimEnd()}\n`);
}

/** Undefined unless the text holds `oldText` exactly once, character for character. */
export function replacePlain(target: EditTarget, oldText: string, newText: string): Promise<Rewrite> | undefined {
  const { text } = target;
  const start = text.indexOf(oldText);
  if (oldText.trim() === "" || newText === "" || start < 0 || text.lastIndexOf(oldText) !== start) return undefined;
  return put(target, [start, start + oldText.length], newText);
}

async function put(target: EditTarget, span: Span, given: string): Promise<Rewrite> {
  const piece = given.replaceAll("\r\n", "\n");
  const old = target.text.slice(...span);
  // Dots are ordinary in a text. They stand for something left out only where it has become shorter.
  return (piece.length < old.length && refusePlaceholder(piece, [], old)) || applyChecked(target, span, piece);
}
