import { hookBridge, payloadSchema } from "@remora/bridges";
import { RemoraError } from "@remora/protocol";
import { withDaemon } from "./client.ts";

/** The bridge for those who set only Codex's `notify`. */
export async function notify(json: string, { socket }: { socket?: string }): Promise<void> {
  const { data: payload } = payloadSchema.safeParse(parse(json));
  if (!payload) throw new RemoraError("usage", 'Expected a JSON object, such as {"type": "agent-turn-complete"}.');
  if (!hookBridge("codex").signal(payload)) return;
  const { TMUX: tmux, TMUX_PANE: pane } = process.env;
  const event = { bridge: "codex", payload: { ...payload, cwd: payload.cwd ?? process.cwd() }, pid: process.ppid };
  await withDaemon({ socket, start: true }, (daemon) => daemon.request("hook", { ...event, pane, tmux }));
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
