import type { Tmux } from "./command.ts";
import type { Client, Layout, Pane } from "./layout.ts";

/** The client of that name; else the one that shows the caller's pane; else the one used last. */
export function pickClient({ clients }: Layout, name?: string, callerPane?: string): Client | undefined {
  const latestFirst = clients.toSorted((a, b) => b.activity - a.activity);
  return (
    clients.find((client) => client.name === name) ??
    latestFirst.find((client) => client.pane === callerPane) ??
    latestFirst[0]
  );
}

/** Brings a pane in front of the user. A window that is zoomed on another pane is unzoomed. */
export async function jumpTo(tmux: Tmux, pane: Pane, client: Client | undefined): Promise<void> {
  await tmux.run([
    ["select-window", "-t", `${pane.sessionId}:${pane.window}`],
    ["select-pane", "-t", pane.id],
    ...(client ? [["switch-client", "-c", client.name, "-t", pane.sessionId]] : []),
  ]);
}
