import { byUrgency } from "@remora/registry";
import { announce, jumpTo } from "@remora/tmux/internal";
import { print } from "../output.ts";
import { agentsOf, readStatus } from "./client.ts";
import { findSeat, isReachable } from "./seat.ts";

/** The panes that this round of jumps has visited. Unlike an option, a hidden variable repaints nothing. */
const VISITED = "AGENT_STATUS_VISITED";

export async function next({ socket, client }: { socket?: string; client?: string }): Promise<void> {
  const status = await readStatus(socket);
  const seat = await findSeat(status, client);
  if (!seat) return print("No agent is waiting in tmux.");
  const waiting = agentsOf(status).filter((agent) => agent.state === "waiting" && isReachable(agent, seat));
  const panes = waiting.sort(byUrgency).map((agent) => agent.pane ?? "");
  const [active = "", visited = ""] = (await seat.tmux.run([["display", "-p", `#{pane_id}\t#{${VISITED}}`]]))
    .trim()
    .split("\t");
  const round = nextInRound(panes, visited.split(" "), seat.client?.pane ?? active);
  const pane = seat.layout.panes.get(round.at(-1) ?? "");
  if (pane) {
    await seat.tmux.run([["set-environment", "-gh", VISITED, round.join(" ")]]);
    return jumpTo(seat.tmux, pane, seat.client);
  }
  const text = panes.length > 0 ? "No other agent is waiting." : "No agent is waiting.";
  // What a key binding prints would cover the pane.
  if (seat.client && !process.stdout.isTTY) await announce(seat.tmux, seat.client, text);
  else print(text);
}

/**
 * The visited panes after one more jump, with its target last; empty if there is nowhere to go. A round goes on while
 * the user stays where the last jump led, so no agent is skipped when an earlier one stops waiting.
 */
function nextInRound(waiting: string[], visited: string[], current: string): string[] {
  const round = visited.at(-1) === current ? visited : [current];
  const unvisited = waiting.find((pane) => !round.includes(pane));
  if (unvisited) return [...(round === visited ? visited : []), unvisited];
  return waiting.filter((pane) => pane !== current).slice(0, 1);
}
