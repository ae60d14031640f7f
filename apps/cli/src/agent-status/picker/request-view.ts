import { printable } from "@remora/protocol/internal";

/** The request on one line, for the list. */
export function requestSummary(text: string): string {
  return asText(text).replaceAll("\n", " ↵ ");
}

/** The request, wrapped. If it needs more than `room` lines, the last says how many are left out. */
export function requestLines(text: string, width: number, room: number): string[] {
  if (!text) return ["It did not say what it asks. Its pane shows that."];
  const lines = wrapped(text, width);
  if (lines.length <= room) return lines;
  return [...lines.slice(0, room - 1), `… and ${lines.length - room + 1} more lines`];
}

export function wrapped(text: string, width: number): string[] {
  return asText(text)
    .split("\n")
    .flatMap((line) => wrap(line, width));
}

/** Characters that change the direction of text could make one command look like another. */
function asText(text: string): string {
  return printable(text)
    .replaceAll("\t", " ")
    .replace(/\p{Bidi_Control}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Every character that may be wide counts as wide, so that the terminal cuts nothing off. */
function wrap(line: string, width: number): string[] {
  const lines = [""];
  let used = 0;
  for (const character of line) {
    const columns = character < "\u1100" ? 1 : 2;
    if (used + columns > width) {
      lines.push("");
      used = 0;
    }
    lines[lines.length - 1] += character;
    used += columns;
  }
  return lines;
}
