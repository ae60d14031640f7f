import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import { jumpTo, readLayout } from "@remora/tmux/internal";
import { BIN_FOLDER } from "../apps.ts";
import { readStatus, withDaemon } from "./client.ts";
import { Picker } from "./picker/picker.ts";
import { findSeat, type Seat } from "./seat.ts";

export interface PickOptions {
  socket?: string;
  client?: string;
  here?: boolean;
}

/** Opens a popup that runs this command again with `--here`. */
export async function pick({ socket, client, here }: PickOptions): Promise<void> {
  const status = await readStatus(socket);
  const seat = await findSeat(status, client);
  if (!seat) throw new RemoraError("no_server", "Run this inside tmux. `agent-status list` works anywhere.");
  if (!here && seat.client && process.env.TMUX) {
    const { name } = seat.client;
    const self = [process.execPath, join(BIN_FOLDER, "agent-status.js"), "pick", "--here", "--client", name];
    const chosen = socket ?? process.env.AGENT_STATUS_SOCKET;
    const popup = ["display-popup", "-c", name, "-E", "-w", "90%", "-h", "80%", ...self];
    await seat.tmux.run([[...popup, ...(chosen ? ["--socket", chosen] : [])]], Infinity);
    return;
  }
  if (!process.stdin.isTTY) {
    throw new RemoraError("no_terminal", "There is no terminal to draw on. Run this in one, or from a tmux key.");
  }
  const picker = new Picker(seat, status, await paneFolders(seat));
  const live = withDaemon({ socket, onChanged: (changed) => picker.show(changed) }, async (daemon) => {
    picker.daemon = daemon;
    picker.show(await daemon.request("subscribe", {}));
    await picker.chosen;
  });
  const [agent] = await Promise.all([picker.chosen, live.catch(() => {})]);
  const pane = agent?.server === seat.server && (await readLayout(seat.tmux)).panes.get(agent.pane ?? "");
  if (pane) await jumpTo(seat.tmux, pane, seat.client);
}

/** For agents that name no folder of their own. */
async function paneFolders({ tmux }: Seat): Promise<Map<string, string>> {
  const listing = await tmux.run([["list-panes", "-aF", "#{pane_id} #{pane_current_path}"]]);
  return new Map([...listing.matchAll(/^(%\d+) (.+)$/gm)].map(([, pane = "", folder = ""]) => [pane, folder]));
}
