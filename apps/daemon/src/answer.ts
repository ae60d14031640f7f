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

/** The `check_paste` method. A dialog would take a paste for its answer, and a shell would run it. */
export async function checkPaste(id: string, { registry, requests, servers, hooked }: Parts): Promise<void> {
  const server = registry.get(id)?.server;
  if (server) await servers.link(server).refresh();
  hooked.catchUp(id);

  const agent = registry.get(id);
  if (!agent) throw new RemoraError("moved_on", "It has ended.");
  if (agent.reason === "permission" || agent.reason === "question") {
    const asks = agent.reason === "permission" ? "for permission" : "a question";
    throw new RemoraError("pane_unavailable", `It is asking ${asks}. Answer that first.`);
  }
  const [pane, pid] = [servers.paneOf(agent), requests.readerOf(id)];
  if (pane && pid && !readsKeysOf(pid, pane.pid)) {
    throw new RemoraError("pane_unavailable", "It is suspended, or another program has the keys of its pane.");
  }
}
