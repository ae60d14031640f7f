import { readsKeysOf } from "@remora/bridges";
import { type ParsedParamsOf, RemoraError, type StatusMethods } from "@remora/protocol";
import type { Registry } from "@remora/registry";
import { sendKey } from "@remora/tmux/internal";
import type { HookedAgents } from "./hooked.ts";
import type { Requests } from "./requests.ts";
import type { Servers } from "./servers.ts";

const ARROWS = ["Up", "Down", "Left", "Right"];

interface Parts {
  registry: Registry;
  requests: Requests;
  servers: Servers;
  hooked: HookedAgents;
}

/** The `answer` method. It takes in every sign that the agent has moved on, and then sends with no wait in between. */
export async function answer(
  { agent_id, request_id, key }: ParsedParamsOf<StatusMethods["answer"]>,
  { registry, requests, servers, hooked }: Parts,
): Promise<void> {
  const server = registry.get(agent_id)?.server;
  const link = server ? servers.link(server) : undefined;
  await link?.refresh();
  hooked.catchUp(agent_id);

  const [agent, request] = [registry.get(agent_id), requests.get(agent_id)];
  if (!agent || request?.request_id !== request_id) throw new RemoraError("moved_on", "It has moved on.");
  const pane = servers.paneOf(agent);
  if (!link || !pane || !request.pid) throw new RemoraError("pane_unavailable", "Its pane or process is not known.");
  if (!readsKeysOf(request.pid, pane.pid)) {
    throw new RemoraError("pane_unavailable", "Another program has the keys of its pane.");
  }
  // This key may close one dialog and bring up the next, with no event to say so.
  if (request.dialogs.length > 1 && !ARROWS.includes(key)) requests.renew(agent_id);
  const obstacle = await sendKey(link.tmux, pane, key);
  if (obstacle) throw new RemoraError("pane_unavailable", obstacle);
}
