import { type LiveState, liveStateSchema, type StatusConfig, statusConfigSchema } from "@remora/protocol";
import { escapeForOption, escapeForScript } from "./escape.ts";

/** Far wider than any terminal. One tmux command takes at most 16 kB. */
const MAX_BAR_BYTES = 6000;
const DEFAULTS = statusConfigSchema.parse({});

/** What is left out is as in the default `status:` section of remora.yaml. */
export interface RenderOptions {
  /** How the text reaches the bar: `#{@option}` or `#(script)`. Each needs its own escaping. */
  route: "option" | "script";
  /** Without colours. */
  plain?: boolean;
  /** How many agents are in each state. */
  counts?: boolean;
  /** An empty one hides that state. */
  glyphs?: Partial<StatusConfig["glyphs"]>;
  /** As tmux names them. `text` is for what follows the glyphs. */
  colours?: Partial<StatusConfig["colours"]>;
}

interface Session {
  name: string;
  agents: { state: LiveState }[];
}

/** Each session's name, and one glyph for each state that is present in it. */
export function renderBar({ sessions }: { sessions: Session[] }, options: RenderOptions): string {
  const parts: string[] = [];
  let bytes = 0;
  for (const session of sessions) {
    const part = renderSession(session, options);
    bytes += Buffer.byteLength(part) + 2;
    if (bytes > MAX_BAR_BYTES) return [...parts, "…"].join("  ");
    if (part) parts.push(part);
  }
  return parts.join("  ");
}

function renderSession({ name, agents }: Session, { route, plain, counts, glyphs, colours }: RenderOptions): string {
  const literal = route === "option" ? escapeForOption : escapeForScript;
  const style = (part: LiveState | "text"): string =>
    plain ? "" : `#[fg=${colours?.[part] ?? DEFAULTS.colours[part]}]`;
  const signs = liveStateSchema.options
    .map((state) => {
      const count = agents.filter((agent) => agent.state === state).length;
      const glyph = glyphs?.[state] ?? DEFAULTS.glyphs[state];
      if (count === 0 || !glyph) return "";
      // A run of `#` just before a style would swallow it.
      return `${style(state)}${literal(glyph + (counts ? count : "")).replace(/#$/, "# ")}`;
    })
    .join("");
  return signs && `${literal(name)} ${signs}${style("text")}`;
}
