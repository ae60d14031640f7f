import { fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { findProject } from "@remora/config";
import { stateHome } from "@remora/config/internal";
import { errorMessage, RemoraError } from "@remora/protocol";
import type { Task, Tasks } from "@remora/tasks";
import { REMORA_SCRIPT } from "../../apps.ts";
import { warn } from "../../output.ts";
import { settingsFor } from "./locate.ts";

/** Starts the task in a process that outlives this terminal, and returns once that holds its lock. */
export async function detach(tasks: Tasks, task: Task, skipPermissions = false): Promise<Task> {
  mkdirSync(stateHome(process.env), { recursive: true, mode: 0o700 });
  const logPath = join(stateHome(process.env), "tasks.log");
  const log = openSync(logPath, "a", 0o600);
  const args = ["tasks", "detached", task.id, ...(skipPermissions ? ["--dangerously-skip-permissions"] : [])];
  const child = fork(REMORA_SCRIPT, args, {
    cwd: "/",
    detached: true,
    stdio: ["ignore", "ignore", log, "ipc"],
  });
  closeSync(log);
  // It hangs up when the task has started or is queued, or by dying.
  await once(child, "disconnect");
  child.unref();
  const started = tasks.get(task.id);
  if (started.status !== "interrupted") return started;
  throw new RemoraError("start_failed", `${task.id} did not start in the background. See ${logPath}.`);
}

/** Starts the other queued tasks of this repository that are ready but have no process, as after a reboot. */
export async function startDue(tasks: Tasks, { id, repository }: Task): Promise<void> {
  for (const task of tasks.due(repository).filter((task) => task.id !== id)) {
    try {
      // This throws, and does not ask, if trust has lapsed while the task waited.
      await settingsFor(findProject(task.root), { json: true });
      warn(`${task.id} was queued, and is now ${(await detach(tasks, task)).status} in the background.`);
    } catch (error) {
      warn(`${task.id} stays queued: ${errorMessage(error)}`);
    }
  }
}
