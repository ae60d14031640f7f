import { parseSignals, type Signal } from "@remora/claude";

const STOPS = new Set(["COMPLETE", "BLOCKED", "PENDING"]);
/** Tags side by side, with the blanks after them. */
const ROW_OF_TAGS = /(?:<axiom>(?:(?!<axiom>).){0,65536}?<\/axiom>[ \t]*)+/gs;

export function isStop({ type }: Signal): boolean {
  return STOPS.has(type);
}

/** The signals that stop a task, in a turn's last text. A tag must begin or end a line: within one it is only talked of. */
export function stopSignals(text: string): Signal[] {
  const meant = text.replace(ROW_OF_TAGS, (row: string, start: number) => {
    const beginsLine = text.slice(text.lastIndexOf("\n", start) + 1, start).trim() === "";
    const endsLine = /^[\r\n]?$/.test(text.charAt(start + row.length));
    // Spoiling the type, and not removing the tag, leaves the text's backticks paired as they were.
    return beginsLine || endsLine ? row : row.replaceAll("<axiom>", "<axiom>not ");
  });
  return parseSignals(meant).signals.filter(isStop);
}
