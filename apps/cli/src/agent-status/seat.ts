import { errorCode, type LiveAgent, type LiveStatus, RemoraError } from "@remora/protocol";
import { byUrgency } from "@remora/registry";
import { type Client, type Layout, pickClient, readLayout, serverOf, Tmux } from "@remora/tmux/internal";
import { agentsOf } from "./client.ts";

/** Where the user sits: a tmux server and, if one is attached, a client of it. */
export interface Seat {
  tmux: Tmux;
  server: string;
  layout: Layout;
  client: Client | undefined;
}

/** Outside tmux, it is on the server of the most urgent agent. */
export async function findSeat(status: LiveStatus, clientName: string | undefined): Promise<Seat | undefined> {
  const { env } = process;
  const server =
    serverOf(env.TMUX) ??
    agentsOf(status)
      .sort(byUrgency)
      .find((agent) => agent.server)?.server;
  if (!server) return undefined;
  const tmux = new Tmux(server, env);
  const layout = await readLayout(tmux).catch((error) => {
    throw errorCode(error) === "no_server" ? new RemoraError("no_server", `No tmux server runs on ${server}.`) : error;
  });
  return { tmux, server, layout, client: pickClient(layout, clientName, env.TMUX_PANE) };
}

/** Whether the user can be taken to this agent. */
export function isReachable({ server, pane }: LiveAgent, seat: Seat): boolean {
  return server === seat.server && seat.layout.panes.has(pane ?? "");
}
