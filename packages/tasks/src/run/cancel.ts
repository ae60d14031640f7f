import { existsSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { RemoraError } from "@remora/protocol";
import { appendLog } from "../store/log.ts";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";

// A cancel is a file and not a signal, because one process may be running several tasks, or much else besides.
const CANCEL_FILE = "cancel";
const POLL_MS = 50;
const PATIENCE_MS = 15_000;

/** Stops a task, in whichever process it runs, and waits until it has. Its work stays. */
export async function cancelTask(store: TaskStore, id: string): Promise<TaskRecord> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pid = store.holder(id); pid !== undefined; pid = store.holder(id)) {
    if (Date.now() > deadline) {
      throw new RemoraError("task_running", `${id} has not stopped. Its process, ${pid}, may be suspended.`);
    }
    writeFileSync(store.path(id, CANCEL_FILE), "");
    await sleep(POLL_MS / 2);
  }
  return store.locked(id, async (task) => {
    rmSync(store.path(id, CANCEL_FILE), { force: true });
    if (!["pending", "interrupted", "queued"].includes(task.status)) return task;
    const cancelled: TaskRecord = { ...task, status: "cancelled", reason: null };
    store.write(cancelled);
    appendLog(store, id, { type: "finished", status: "cancelled", reason: null });
    return cancelled;
  });
}

export function watchForCancel(store: TaskStore, id: string): { signal: AbortSignal; stop(): void } {
  const path = store.path(id, CANCEL_FILE);
  const controller = new AbortController();
  rmSync(path, { force: true });
  const timer = setInterval(() => existsSync(path) && controller.abort(), POLL_MS);
  return { signal: controller.signal, stop: () => clearInterval(timer) };
}
