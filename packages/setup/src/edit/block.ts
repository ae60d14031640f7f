/** Appends lines after a blank one. A text with no final newline still has none, so that removing them gives it back. */
export function appendLines(text: string, lines: string): string {
  if (text === "") return `${lines}\n`;
  return text.endsWith("\n") ? `${text}\n${lines}\n` : `${text}\n\n${lines}`;
}

/** Takes out whole lines, from `start` to the end of the last, with the blank line before them, or at the top after them. */
export function removeLines(text: string, start: number, end: number): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (after === "") return before.replace(/\n\n?$/, "");
  if (before === "") return after.replace(/^(\r?\n){1,2}/, "");
  return before.replace(/\n\n$/, "\n") + after.replace(/^\r?\n/, "");
}
