import { stripVTControlCharacters } from "node:util";
import { printable } from "@remora/protocol/internal";
import { requestLines, requestSummary, wrapped } from "./request-view.ts";
import { askedBy, cellsOf, type Row } from "./rows.ts";
import type { TaskAnswer } from "./task-answer.ts";

const SIGNS = { waiting: ["yellow", "◉"], working: ["green", "●"], idle: ["gray", "○"] } as const;
const STYLES = { yellow: 33, green: 32, gray: 90, bold: 1, dim: 2 };
const MAX_COLUMN = 36;
const MAX_CLASHES = 3;
const MAX_ANSWER_LINES = 4;

export interface PickView {
  rows: Row[];
  selected: number;
  /** The selected pane, as `capture-pane -e` gives it. */
  preview: string;
  /** Undefined unless the user is typing one. */
  filter: string | undefined;
  /** Undefined unless the user is answering. `ended` says why their keys are no longer passed. */
  answering: { ended: string | undefined } | undefined;
  /** Undefined unless the user is answering a task. */
  taskAnswer: TaskAnswer | undefined;
  inColour: boolean;
  width: number;
  height: number;
}

/** The lines of the screen: the list, details of the selected agent, and its pane. The terminal cuts long lines. */
export function drawPicker(view: PickView): string[] {
  const { preview, answering, taskAnswer, inColour, width, height } = view;
  const rule = `── ${helpOf(view)} `.padEnd(width, "─");
  const details = taskAnswer ? answerOf(taskAnswer, view) : detailsOf(view);
  const above = [...listOf(view), ...details, styleText(answering || taskAnswer ? "bold" : "dim", rule)];
  const pane = onlyColours(preview);
  const lines = (inColour ? pane : stripVTControlCharacters(pane)).trimEnd().split("\n");
  return [...above, ...lines.slice(Math.max(0, lines.length - (height - above.length)))];
}

function listOf({ rows, selected, filter, answering, taskAnswer, inColour, height }: PickView): string[] {
  if (rows.length === 0) return [filter ? "  No agent matches." : "  No agents."];
  const cells = rows.map((row) => cellsOf(row).map(shorten));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  // While the user answers, the dialog in the preview needs the room.
  const room = answering || taskAnswer ? 1 : Math.max(1, Math.floor((height - 2) / 2));
  const top = Math.max(0, Math.min(selected - Math.floor(room / 2), rows.length - room));
  return rows.slice(top, top + room).map((row, offset) => {
    const index = top + offset;
    const [colour, glyph] = SIGNS[row.agent.state];
    const text = cells[index]?.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ") ?? "";
    const sign = inColour ? styleText(colour, glyph) : glyph;
    const lead = `${index === selected ? ">" : " "} ${index < 9 ? index + 1 : " "} ${sign} `;
    return lead + (index === selected ? styleText("bold", text) : `${text}  ${requestSummary(askedBy(row) ?? "")}`);
  });
}

function detailsOf({ rows, selected, answering, width, height }: PickView): string[] {
  const row = rows[selected];
  const asked = askedBy(row);
  const question = asked === undefined ? [] : quoted(asked, width, Math.floor(height / 4));
  const clashes = answering ? [] : [...(row?.clashes ?? []), ...(row?.unchecked ?? [])];
  const more =
    clashes.length > MAX_CLASHES && `and ${clashes.length - MAX_CLASHES} more, which \`remora clashes\` lists`;
  const shown = [...clashes.slice(0, MAX_CLASHES), ...(more ? [more] : [])];
  const linesOf = (clash: string): string[] => wrapped(clash, width - 3).map((line, at) => `${at ? " " : "!"} ${line}`);
  return [...question, ...shown.flatMap((clash) => linesOf(clash).slice(0, 2))];
}

/** The question that the user saw, and the end of what they have typed. */
function answerOf({ question, text, state, problem }: TaskAnswer, { width, height }: PickView): string[] {
  const typed = wrapped(state === "typing" ? `${text}█` : text, width - 3).slice(-MAX_ANSWER_LINES);
  return [
    ...quoted(question, width, Math.floor(height / 2)),
    ...typed.map((line) => `> ${line}`),
    ...(problem ? requestLines(problem, width - 3, MAX_ANSWER_LINES).map((line) => `! ${line}`) : []),
  ];
}

function quoted(text: string, width: number, room: number): string[] {
  return requestLines(text, width - 3, Math.max(2, room)).map((line) => `${styleText("dim", "▌")} ${line}`);
}

function helpOf({ rows, selected, filter, answering, taskAnswer }: PickView): string {
  if (taskAnswer?.state === "sending") return "Sending…";
  if (taskAnswer?.state === "sent") return "Sent. The task goes on in the background · Esc back";
  if (taskAnswer) return "Enter send · Esc back";
  if (answering?.ended) return `${printable(answering.ended)} No more keys are sent · Esc back`;
  if (answering) return "Your keys go to this pane · Esc back";
  if (filter !== undefined) return `/${printable(filter)}`;
  return `${askedBy(rows[selected]) === undefined ? "" : "a answer · "}Enter jump · j/k move · 1-9 jump · / filter · q close`;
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
