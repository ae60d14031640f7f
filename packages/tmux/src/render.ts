import type { LiveAgent, LiveStatus, StatusConfig } from "@remora/protocol";
import { escapeForOption, escapeForScript } from "./escape.ts";

const STATES = ["waiting", "working", "idle"] as const;
/** Far wider than any terminal. One tmux command takes at most 16 kB. */
const MAX_BAR_BYTES = 6000;

export interface RenderOptions extends Pick<StatusConfig, "glyphs" | "colours" | "counts"> {
  /** How the text reaches the bar: `#{@option}` or `#(script)`. Each needs its own escaping. */
  route: "option" | "script";
  /** Without colours. */
  plain: boolean;
}

/** Each session's name, and one glyph for each state that is present in it. */
export function renderBar({ sessions }: LiveStatus, options: RenderOptions): string {
  const parts: string[] = [];
  let bytes = 0;
  for (const { name, agents } of sessions) {
    const part = renderSession(name, agents, options);
    bytes += Buffer.byteLength(part) + 2;
    if (bytes > MAX_BAR_BYTES) return [...parts, "…"].join("  ");
    if (part) parts.push(part);
  }
  return parts.join("  ");
}

function renderSession(name: string, agents: LiveAgent[], options: RenderOptions): string {
  const { glyphs, colours, counts, route, plain } = options;
  const literal = route === "option" ? escapeForOption : escapeForScript;
  const style = (colour: string): string => (plain ? "" : `#[fg=${colour}]`);
  const signs = STATES.map((state) => {
    const count = agents.filter((agent) => agent.state === state).length;
    if (count === 0 || !glyphs[state]) return "";
    // A run of `#` just before a style would swallow it.
    return `${style(colours[state])}${literal(glyphs[state] + (counts ? count : "")).replace(/#$/, "# ")}`;
  }).join("");
  return signs && `${literal(name)} ${signs}${style(colours.text)}`;
}
