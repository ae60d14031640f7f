// What a task and its code agent tell each other.
import { clip, describeAgent, messageLine } from "./describe.ts";
import type { SwarmLink } from "./swarm-link.ts";

const MAX_MESSAGES = 20;
const MAX_PART_LENGTH = 4000;

export interface TaskBrief {
  agentId: string;
  context: string;
}

export interface TaskReport {
  taskId: string;
  /** The task's description, in one line. */
  title: string;
  /** How the run ended. */
  verdict: string;
  summary: string;
}

/** What a task learns from a code agent before it starts. */
export async function briefTask(swarm: SwarmLink, selector: string): Promise<TaskBrief> {
  await swarm.syncAll();
  const agent = await swarm.select(selector);
  const mail = agent.inbox.slice(-MAX_MESSAGES).map(messageLine);
  const parts = [
    "The task concerns this code:",
    describeAgent(agent),
    ...(mail.length > 0 ? ["Its mail:", ...mail] : []),
  ];
  return { agentId: agent.id, context: parts.join("\n") };
}

/** Mails a code agent how its task's run ended. */
export async function reportTask(
  swarm: SwarmLink,
  agentId: string,
  { taskId, title, verdict, summary }: TaskReport,
): Promise<void> {
  const parts = [clip(verdict, MAX_PART_LENGTH), `The task: ${title}`, clip(summary, MAX_PART_LENGTH)];
  const message = parts.filter(Boolean).join("\n\n");
  await swarm.request("agent.send", { agent_id: agentId, message, from: `task ${taskId}` });
}
