import type { Command } from "./command.ts";

/** What a server should show. */
export interface Display {
  bar: string;
  plain: string;
  /** The most urgent state, by window id. */
  windows: Map<string, string>;
  /** The panes whose titles are followed. */
  titles: Set<string>;
}

/** The `wait-for` channel that the hooks signal. */
export const CHANNEL = "remora";
/** Remora's own place in each array of hooks, so that the user's stay. */
const HOOK_INDEX = 7342;
const HOOKS = [
  "after-kill-pane",
  "client-attached",
  "client-detached",
  "client-focus-in",
  "client-focus-out",
  "client-session-changed",
  "pane-died",
  "pane-exited",
  "session-closed",
  "session-renamed",
  "session-window-changed",
  "window-layout-changed",
  "window-linked",
  "window-pane-changed",
  "window-unlinked",
];
/** A title's letters and digits, so that a spinner or a blinking sign wakes nobody. */
const TITLE = "=#{s/[^0-9A-Za-z]//:pane_title}";
const SIGNAL = `wait-for -S ${CHANNEL}`;
const ON_TITLE = `if -F '#{&&:#{@agent_title},#{!=:#{@agent_title},${TITLE}}}' { set -pF @agent_title '${TITLE}' ; ${SIGNAL} }`;
/** tmux takes at most 16 kB and 1,000 arguments in one list of commands. */
const MAX_BATCH = { bytes: 15_000, commands: 100 };

/**
 * The lists of commands that lead from one display to the next; undefined stands for a server that Remora has left.
 * Equal values are not written, since each write repaints every pane.
 */
export function planPush(from: Display | undefined, to: Display | undefined): Command[][] {
  const commands: Command[] = [];
  const set = (scope: string[], name: string, before: string | undefined, after: string | undefined): void => {
    if (before === after) return;
    commands.push(["set-option", ...scope, ...(after === undefined ? ["-u", name] : [name, after])]);
  };
  set(["-gq"], "@agent_status", from?.bar, to?.bar);
  set(["-gq"], "@agent_status_plain", from?.plain, to?.plain);
  for (const window of new Set([...(from?.windows.keys() ?? []), ...(to?.windows.keys() ?? [])])) {
    set(["-wq", "-t", window], "@agent_state", from?.windows.get(window), to?.windows.get(window));
  }
  const mark = (display: Display | undefined, pane: string): string | undefined =>
    display?.titles.has(pane) ? "new" : undefined;
  const settings = commands.length;
  for (const pane of new Set([...(from?.titles ?? []), ...(to?.titles ?? [])])) {
    set(["-pq", "-t", pane], "@agent_title", mark(from, pane), mark(to, pane));
  }
  // A title may have changed before its pane was marked.
  const mustWake = !to || commands.length > settings;
  if (commands.length === 0) return [];
  // The hooks go with every write, because `set-hook -g` in a reloaded tmux.conf empties the whole array.
  for (const hook of HOOKS) set(["-gq"], `${hook}[${HOOK_INDEX}]`, "", to && SIGNAL);
  set(["-gq"], `pane-title-changed[${HOOK_INDEX}]`, "", to && ON_TITLE);
  if (mustWake) commands.push(["wait-for", "-S", CHANNEL]);
  return inBatches(commands);
}

function inBatches(commands: Command[]): Command[][] {
  const batches: Command[][] = [];
  let bytes = 0;
  for (const command of commands) {
    const size = Buffer.byteLength(command.join(" ")) + 4;
    const last = batches.at(-1);
    const fits = last && last.length < MAX_BATCH.commands && bytes + size <= MAX_BATCH.bytes;
    if (fits) last.push(command);
    else batches.push([command]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}
