import { RemoraError } from "@remora/protocol";
import { handedOver } from "./queue/hand-over.ts";
import { reachedCap } from "./run/caps.ts";
import { applySettings, checkedText, type TaskSettings } from "./settings.ts";
import { appendLog } from "./store/log.ts";
import type { TaskStore } from "./store/store.ts";
import type { TaskRecord } from "./task.ts";

/** `checks` replaces the task's, `allow` adds to its rules, and each cap is a new total. */
export interface Revision extends TaskSettings {
  /** The answer to a pending task's question, or a further instruction. */
  message?: string;
}

/** Readies a stopped task for its next run, or says why it cannot go on. */
export function reviseTask(store: TaskStore, task: TaskRecord, revision: Revision): TaskRecord {
  const message = revision.message === undefined ? undefined : checkedText("The message", revision.message);
  if (message === undefined && task.status === "pending") {
    throw new RemoraError(
      "needs_answer",
      `${task.id} asks: ${task.reason}\nReply with \`remora tasks answer ${task.id} "…"\`.`,
    );
  }
  if (message === undefined && task.status === "done") {
    throw new RemoraError(
      "task_done",
      `${task.id} is done. To ask for more, run \`remora tasks resume ${task.id} "…"\`.`,
    );
  }
  applySettings(task, revision);
  // An answer is kept even when a cap stands in its way.
  if (message !== undefined) {
    const said =
      task.status === "pending"
        ? `You asked: ${task.reason}\nThe user answers: ${message}`
        : `The user says: ${message}`;
    task.awaits_commit = false;
    task.feedback.push(said);
    task.follow_ups.push(said);
    appendLog(store, task.id, { type: "user", text: message });
  }
  const cap = reachedCap(task);
  // Resuming is how the user lets it go on without a parent that was thrown away.
  task.awaits = task.awaits.filter((parent) => store.has(parent) || handedOver(store, task.id, parent));
  task.status = cap?.status ?? "interrupted";
  task.reason = cap?.reason ?? null;
  task.verified = false;
  task.verified_tree = null;
  store.write(task);
  return task;
}
