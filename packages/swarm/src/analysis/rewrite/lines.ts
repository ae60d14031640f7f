/** UTF-16 offsets. The end is exclusive. */
export type Span = readonly [start: number, end: number];

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The offset of the line's `\n`, or the end of the text. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/** The indentation of the line that holds `offset`. */
export function indentAt(text: string, offset: number): string {
  return indentOf(text.slice(lineStart(text, offset)));
}

export function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === "";
}

/** Without blank lines around it, but with its first line's indentation. */
export function trimLines(text: string): string {
  return text.slice(lineStart(text, text.length - text.trimStart().length)).trimEnd();
}

/** The lines that are not blank, trimmed. */
export function bareLines(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

export function splice(text: string, [start, end]: Span, piece: string): string {
  return text.slice(0, start) + piece + text.slice(end);
}

export function insertAt(text: string, offset: number, piece: string): string {
  return splice(text, [offset, offset], piece);
}

export function isInside(spans: readonly Span[], offset: number): boolean {
  return spans.some(([start, end]) => start < offset && offset < end);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
