import { printable } from "@remora/protocol/internal";
import type { TaskEvent } from "@remora/tasks";

const COLOURS = { plain: "", bold: "1", dim: "2", red: "31", green: "32", yellow: "33", cyan: "36" };
export type Style = keyof typeof COLOURS;

const FAILURE_LINES = 15;
const PREFLIGHT_LINES = 5;
const MAX_LINE_LENGTH = 300;
const COMMAND_LABELS = { setup: "Setup", preflight: "Trying check", check: "Check", commit: "Commit" };

/** An event as lines for a person, or "" if it needs none. With `whole`, nothing is shortened. */
export function renderEvent(event: TaskEvent, { colour, whole }: { colour: boolean; whole: boolean }): string {
  const line = (style: Style, text: string): string => `${paint(text, colour ? style : "plain")}\n`;
  const short = (text: string): string => (whole ? text : firstLine(text, 160));
  switch (event.type) {
    case "queued":
      return line("yellow", `${event.id} is queued. ${event.reason}`);
    case "started":
      return line("bold", `Task ${event.id}`) + line("dim", `Working in ${event.worktree}`);
    case "iteration":
      return line(
        "bold",
        `\nIteration ${event.number} of ${event.of}${event.cost_usd ? `, ${dollars(event.cost_usd)} so far` : ""}`,
      );
    case "user":
      return line("cyan", `You: ${event.text}`);
    case "text":
      return line("plain", indented(event.text));
    case "tool":
      return line("dim", `  ${event.name.replace("mcp__remora__", "")} ${short(event.detail)}`);
    case "tool_error":
      return line("dim", `    failed: ${short(event.message)}`);
    case "refused":
      return line("yellow", `    Refused. To allow it, use --allow or tasks.allow: ${short(event.rule)}`);
    case "signal":
      return line("cyan", indented(signalText(event.signal, event.payload)));
    case "command":
      return event.kind === "commit" ? "" : line("plain", `${COMMAND_LABELS[event.kind]}: ${event.command}`);
    case "command_result": {
      if (event.passed) return event.kind === "commit" ? "" : line("green", "  passed");
      const most = event.kind === "preflight" ? PREFLIGHT_LINES : FAILURE_LINES;
      const lines = event.output ? event.output.split("\n") : [];
      const shown = whole ? lines : excerpt(lines, most);
      const verdict = {
        commit: "The commit failed",
        preflight: "  fails before any work",
        setup: "  failed",
        check: "  failed",
      };
      const output = shown.map((text) => line("dim", `  | ${text}`)).join("");
      return output + line(event.kind === "preflight" ? "dim" : "red", verdict[event.kind]);
    }
    case "rate_limited":
      return line("yellow", `Claude is rate limited or overloaded. Waiting ${duration(event.wait_seconds)}.`);
    case "notice":
      return line("yellow", event.message);
    case "finished":
      return whole ? line("bold", `Ended as ${event.status}${event.reason ? `: ${event.reason}` : ""}\n`) : "";
  }
}

/** The end of an output, without the stack frames and blank lines that would push the error itself out of it. */
function excerpt(lines: string[], most: number): string[] {
  const telling = lines.length <= most ? lines : lines.filter((text) => !/^\s*$|^\s+at \S/.test(text));
  const shown = telling.slice(-most).map((text) => text.slice(0, MAX_LINE_LENGTH));
  return shown.length < lines.length ? ["…", ...shown] : shown;
}

function signalText(signal: string, payload: string | null): string {
  if (signal === "PROGRESS") return `Progress: ${payload}%`;
  const labels: Record<string, string> = {
    COMPLETE: "The agent says that it is complete",
    BLOCKED: "Blocked",
    PENDING: "Question",
    RESOLVED: "It resolved a conflict",
    DISCOVERY_LOCAL: "Kept for this persona",
    DISCOVERY_GLOBAL: "Kept for later tasks",
  };
  return [labels[signal] ?? signal, payload].filter(Boolean).join(": ");
}

export function paint(text: string, style: Style): string {
  return style === "plain" ? printable(text) : `\x1b[${COLOURS[style]}m${printable(text)}\x1b[0m`;
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

export function firstLine(text: string, width: number): string {
  const [first = ""] = text.trim().split("\n");
  const kept = [...first.slice(0, width * 2)].slice(0, width).join("");
  return kept.length < text.trim().length ? `${kept}…` : kept;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  return whole < 3600
    ? `${Math.floor(whole / 60)}m${whole % 60}s`
    : `${Math.floor(whole / 3600)}h${Math.floor(whole / 60) % 60}m`;
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
