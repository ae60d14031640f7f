import type { Command, Tmux } from "./command.ts";

export interface Pane {
  id: string;
  window: string;
  session: string;
  sessionId: string;
  /** The process that tmux started in it. */
  pid: number;
  title: string;
  /** On the screen of a terminal that has the focus. */
  visible: boolean;
  /** Visible, and where the user's keys go. */
  focused: boolean;
  /** Its window's `@agent_state`. */
  windowState: string;
}

export interface Client {
  name: string;
  tty: string;
  pane: string;
  activity: number;
}

/** One moment of a server. */
export interface Layout {
  /** The server's. Pane ids start again with each. */
  pid: number;
  panes: Map<string, Pane>;
  clients: Client[];
}

const fields = (tag: string, names: string): string =>
  [tag, ...names.split(" ").map((name) => `#{${name}}`)].join("\t");

export const END_OF_LAYOUT = "end\n";
export const LAYOUT_COMMANDS: Command[] = [
  ["list-clients", "-F", fields("client", "client_name client_tty pane_id window_id client_activity client_flags")],
  [
    "list-panes",
    "-aF",
    fields(
      "pane",
      "pane_id window_id session_id pane_pid pid pane_dead window_zoomed_flag pane_active session_attached " +
        "@agent_state session_name pane_title",
    ),
  ],
  ["display-message", "-p", END_OF_LAYOUT.trim()],
];

export async function readLayout(tmux: Tmux): Promise<Layout> {
  return parseLayout(await tmux.run(LAYOUT_COMMANDS));
}

/** A dead pane, which `remain-on-exit` keeps, counts as closed. */
export function parseLayout(output: string): Layout {
  const layout: Layout = { pid: 0, panes: new Map(), clients: [] };
  const watched = new Set<string>();
  for (const [tag, ...values] of output.split("\n").map((line) => line.split("\t"))) {
    if (tag === "client") {
      const [name = "", tty = "", pane = "", window = "", activity, flags = ""] = values;
      layout.clients.push({ name, tty, pane, activity: Number(activity) });
      if (flags.split(",").includes("focused")) watched.add(window);
    } else if (tag === "pane") {
      const [id = "", window = "", sessionId = "", pid, server, dead, zoomed, active, attached, ...texts] = values;
      const [windowState = "", session = "", title = ""] = texts;
      layout.pid = Number(server);
      // A window that is linked into several sessions counts in the first, or in one that is attached.
      if (dead === "1" || (layout.panes.has(id) && attached === "0")) continue;
      const focused = watched.has(window) && active === "1";
      const visible = focused || (watched.has(window) && zoomed !== "1");
      layout.panes.set(id, { id, window, session, sessionId, pid: Number(pid), title, visible, focused, windowState });
    }
  }
  return layout;
}
