import { stripVTControlCharacters } from "node:util";
import type { LiveAgent } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { age, shortFolder } from "./list.ts";

const SIGNS = { waiting: ["yellow", "◉"], working: ["green", "●"], idle: ["gray", "○"] } as const;
const STYLES = { yellow: 33, green: 32, gray: 90, bold: 1, dim: 2 };
const MAX_COLUMN = 36;

export interface Row {
  agent: LiveAgent;
  folder: string | null;
  branch: string;
}

export interface PickView {
  rows: Row[];
  selected: number;
  /** The selected pane, as `capture-pane -e` gives it. */
  preview: string;
  /** Undefined unless the user is typing one. */
  filter: string | undefined;
  inColour: boolean;
  width: number;
  height: number;
}

export function cellsOf({ agent, folder, branch }: Row): string[] {
  const cells = [agent.state, agent.reason ?? "", age(agent), agent.session, agent.agent, shortFolder(folder), branch];
  return cells.map((cell) => printable(cell).replace(/\s/g, " "));
}

/** The lines of the screen. The terminal cuts those that are too long. */
export function drawPicker({ rows, selected, preview, filter, inColour, width, height }: PickView): string[] {
  const cells = rows.map((row) => cellsOf(row).map(shorten));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  const room = Math.max(1, Math.floor((height - 2) / 2));
  const top = Math.max(0, Math.min(selected - Math.floor(room / 2), rows.length - room));
  const list = rows.slice(top, top + room).map(({ agent }, offset) => {
    const index = top + offset;
    const [colour, glyph] = SIGNS[agent.state];
    const text = cells[index]?.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ") ?? "";
    const sign = inColour ? styleText(colour, glyph) : glyph;
    const lead = `${index === selected ? ">" : " "} ${index < 9 ? index + 1 : " "} ${sign} `;
    return lead + (index === selected ? styleText("bold", text) : text);
  });
  if (list.length === 0) list.push(filter ? "  No agent matches." : "  No agents.");
  const help = filter === undefined ? "Enter jump · j/k move · 1-9 jump · / filter · q close" : `/${printable(filter)}`;
  const pane = onlyColours(preview);
  const lines = (inColour ? pane : stripVTControlCharacters(pane)).trimEnd().split("\n");
  const shown = lines.slice(Math.max(0, lines.length - (height - list.length - 1)));
  return [...list, styleText("dim", `── ${help} `.padEnd(width, "─")), ...shown];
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
