import type { Task } from "@remora/tasks";
import { plural, print, printJson } from "../../output.ts";
import { dollars, duration } from "./render.ts";

const JSON_FIELDS = [
  "id",
  "status",
  "iterations",
  "branch",
  "worktree",
  "cost_usd",
  "verified",
  "reason",
  "summary",
  "progress",
  "description",
  "checks",
  "root",
  "base_commit",
  "base_branch",
  "after",
  "driver",
  "session_id",
  "elapsed_seconds",
  "created_at",
  "updated_at",
] as const;

/** A task as `--json` gives it. */
export function taskJson(task: Task): object {
  return { ...Object.fromEntries(JSON_FIELDS.map((field) => [field, task[field]])), persona: task.persona.name };
}

/** How a run ended, and what to type next. */
export function printOutcome(task: Task, json = false): void {
  const spent = `${plural(task.iterations, "iteration")}, ${dollars(task.cost_usd)}, ${duration(task.elapsed_seconds)}.`;
  // In the foreground, its progress has just said why it is queued.
  const standing = task.detached ? [verdict(task)] : [];
  const lines = task.status === "running" || task.status === "queued" ? standing : ["", verdict(task), spent];
  if (json) printJson(taskJson(task));
  else print([...lines, ...nextSteps(task)].join("\n"));
}

export function statusText({ status, verified, progress }: Task): string {
  if (status === "done" && !verified) return "done, unverified";
  return status === "running" && progress !== null ? `running ${progress}%` : status;
}

export function verdict({ id, status, reason, checks, verified, branch }: Task): string {
  if (status === "running") return `${id} is running, on the branch ${branch}.`;
  if (status === "queued") return `${id} is queued. ${reason}`;
  if (status === "done" && reason) return `Done, but unverified. ${reason}\nIts commit is on the branch ${branch}.`;
  if (status === "done") {
    const proof = verified
      ? `${plural(checks.length, "check")} passed`
      : "it is unverified, since there were no checks";
    return `Done: ${proof}. The work is on the branch ${branch}.`;
  }
  return `${status.charAt(0).toUpperCase()}${status.slice(1)}${reason ? `: ${reason}` : ". The work so far is kept."}`;
}

export function nextSteps(task: Task): string[] {
  return nextCommands(task).map((command) => `  remora tasks ${command}`);
}

function nextCommands({ id, status, iterations }: Task): string[] {
  if (status === "running" || status === "queued") return [`log ${id} --follow`, `cancel ${id}`];
  if (status === "pending") return [`answer ${id} "…"`];
  if (iterations === 0) return [`resume ${id}`, `clean ${id}`];
  return [`diff ${id}`, status === "done" ? `merge ${id}` : `resume ${id}`];
}
