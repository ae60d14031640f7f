import { stripVTControlCharacters } from "node:util";
import { printable } from "@remora/protocol/internal";
import { requestLines, requestSummary } from "./request-view.ts";
import { cellsOf, type Row } from "./rows.ts";

const SIGNS = { waiting: ["yellow", "◉"], working: ["green", "●"], idle: ["gray", "○"] } as const;
const STYLES = { yellow: 33, green: 32, gray: 90, bold: 1, dim: 2 };
const MAX_COLUMN = 36;

export interface PickView {
  rows: Row[];
  selected: number;
  /** The selected pane, as `capture-pane -e` gives it. */
  preview: string;
  /** Undefined unless the user is typing one. */
  filter: string | undefined;
  /** Undefined unless the user is answering. `ended` says why their keys are no longer passed. */
  answering: { ended: string | undefined } | undefined;
  inColour: boolean;
  width: number;
  height: number;
}

/** The lines of the screen: the list, details of the selected agent, and its pane. The terminal cuts long lines. */
export function drawPicker(view: PickView): string[] {
  const { preview, answering, inColour, width, height } = view;
  const rule = `── ${helpOf(view)} `.padEnd(width, "─");
  const above = [...listOf(view), ...detailsOf(view), styleText(answering ? "bold" : "dim", rule)];
  const pane = onlyColours(preview);
  const lines = (inColour ? pane : stripVTControlCharacters(pane)).trimEnd().split("\n");
  return [...above, ...lines.slice(Math.max(0, lines.length - (height - above.length)))];
}

function listOf({ rows, selected, filter, answering, inColour, height }: PickView): string[] {
  if (rows.length === 0) return [filter ? "  No agent matches." : "  No agents."];
  const cells = rows.map((row) => cellsOf(row).map(shorten));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  // While the user answers, the dialog in the preview needs the room.
  const room = answering ? 1 : Math.max(1, Math.floor((height - 2) / 2));
  const top = Math.max(0, Math.min(selected - Math.floor(room / 2), rows.length - room));
  return rows.slice(top, top + room).map(({ agent, request }, offset) => {
    const index = top + offset;
    const [colour, glyph] = SIGNS[agent.state];
    const text = cells[index]?.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ") ?? "";
    const sign = inColour ? styleText(colour, glyph) : glyph;
    const lead = `${index === selected ? ">" : " "} ${index < 9 ? index + 1 : " "} ${sign} `;
    return lead + (index === selected ? styleText("bold", text) : `${text}  ${requestSummary(request?.text ?? "")}`);
  });
}

function detailsOf({ rows, selected, width, height }: PickView): string[] {
  const request = rows[selected]?.request;
  if (!request) return [];
  const lines = requestLines(request.text, width - 3, Math.max(2, Math.floor(height / 4)));
  return lines.map((line) => `${styleText("dim", "▌")} ${line}`);
}

function helpOf({ rows, selected, filter, answering }: PickView): string {
  if (answering?.ended) return `${printable(answering.ended)} No more keys are sent · Esc back`;
  if (answering) return "Your keys go to this pane · Esc back";
  if (filter !== undefined) return `/${printable(filter)}`;
  return `${rows[selected]?.request ? "a answer · " : ""}Enter jump · j/k move · 1-9 jump · / filter · q close`;
}

function styleText(style: keyof typeof STYLES, text: string): string {
  return `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}

function shorten(cell: string): string {
  return cell.length > MAX_COLUMN ? `…${cell.slice(1 - MAX_COLUMN)}` : cell;
}

function onlyColours(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for escape sequences
  return text.replace(/(\x1b\[[\d;:]*m|\n)|\x1b\].*?(?:\x07|\x1b\\)|\p{Cc}/gu, (_, kept = "") => kept);
}
