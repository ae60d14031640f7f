import { parseDuration } from "@remora/protocol";
import type { Ending, Task, TaskRecord } from "../task.ts";

/** The cap that forbids another iteration, if any does. */
export function reachedCap(task: TaskRecord): Ending | undefined {
  if (task.awaits_commit) return millisecondsLeft(task) > 0 ? undefined : outOfTime(task);
  if (task.budget_usd !== null && task.cost_usd >= task.budget_usd) return outOfMoney(task);
  if (millisecondsLeft(task) <= 0) return outOfTime(task);
  if (task.iterations < task.max_iterations) return undefined;
  return exhausted(`It reached its cap on iterations, ${task.max_iterations}`, "--max-iterations");
}

export function millisecondsLeft({ timeout, elapsed_seconds }: Task): number {
  return timeout === null ? Number.POSITIVE_INFINITY : parseDuration(timeout) - elapsed_seconds * 1000;
}

export function outOfTime(task: Task): Ending {
  return exhausted(`It ran for all of its ${task.timeout}`, "--timeout");
}

export function outOfMoney(task: Task): Ending {
  return exhausted(`It spent its budget of $${task.budget_usd}`, "--budget-usd");
}

function exhausted(what: string, flag: string): Ending {
  return { status: "exhausted", reason: `${what}. To go on, resume it with a higher ${flag}.` };
}
