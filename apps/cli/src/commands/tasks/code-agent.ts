import { briefTask, reportTask, type TaskBrief } from "@remora/client";
import type { Task } from "@remora/tasks";
import { SwarmLink } from "../../host-client.ts";
import { verdict } from "./outcome.ts";
import { firstLine } from "./render.ts";

/** What a task learns from the code agent that `--agent` names. */
export async function briefOf(root: string, selector: string): Promise<TaskBrief> {
  const swarm = new SwarmLink(root);
  try {
    return await briefTask(swarm, selector);
  } finally {
    await swarm.close();
  }
}

/** Tells that code agent how the run ended. */
export async function reportTo(swarm: SwarmLink, task: Task): Promise<void> {
  if (task.agent_id === null) return;
  await reportTask(swarm, task.agent_id, {
    taskId: task.id,
    title: firstLine(task.description, 200),
    verdict: verdict(task),
    summary: task.summary,
  });
}
