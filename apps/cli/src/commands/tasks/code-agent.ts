import type { Task } from "@remora/tasks";
import { clip, describeAgent, messageLine } from "../mcp/describe.ts";
import { SwarmLink } from "../mcp/swarm-link.ts";
import { verdict } from "./outcome.ts";
import { firstLine } from "./render.ts";

const MAX_MESSAGES = 20;

/** What a task learns from the code agent that `--agent` names. */
export async function briefOf(root: string, selector: string): Promise<{ agentId: string; context: string }> {
  const swarm = new SwarmLink(root);
  try {
    await swarm.waitForIndex();
    const agent = await swarm.select(selector);
    const mail = agent.inbox.slice(-MAX_MESSAGES).map(messageLine);
    const parts = [
      "The task concerns this code:",
      describeAgent(agent),
      ...(mail.length > 0 ? ["Its mail:", ...mail] : []),
    ];
    return { agentId: agent.id, context: parts.join("\n") };
  } finally {
    await swarm.close();
  }
}

/** Tells that code agent how the run ended. */
export async function reportTo(swarm: SwarmLink, task: Task): Promise<void> {
  if (task.agent_id === null) return;
  const parts = [clip(verdict(task), 4000), `The task: ${firstLine(task.description, 200)}`, clip(task.summary, 4000)];
  const message = parts.filter(Boolean).join("\n\n");
  await swarm.request("agent.send", { agent_id: task.agent_id, message, from: `task ${task.id}` });
}
