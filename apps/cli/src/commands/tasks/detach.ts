import { fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { stateHome } from "@remora/config/internal";
import { RemoraError } from "@remora/protocol";
import type { Task, Tasks } from "@remora/tasks";
import { BIN_FOLDER } from "../../apps.ts";

/** Starts the task in a process that outlives this terminal, and returns once that holds its lock. */
export async function detach(tasks: Tasks, task: Task, skipPermissions = false): Promise<Task> {
  mkdirSync(stateHome(process.env), { recursive: true, mode: 0o700 });
  const logPath = join(stateHome(process.env), "tasks.log");
  const log = openSync(logPath, "a", 0o600);
  const args = ["tasks", "detached", task.id, ...(skipPermissions ? ["--dangerously-skip-permissions"] : [])];
  const child = fork(join(BIN_FOLDER, "remora.js"), args, {
    cwd: "/",
    detached: true,
    stdio: ["ignore", "ignore", log, "ipc"],
  });
  closeSync(log);
  // It hangs up when the task has started, or by dying.
  await once(child, "disconnect");
  child.unref();
  const started = tasks.get(task.id);
  if (started.status !== "interrupted") return started;
  throw new RemoraError("start_failed", `${task.id} did not start in the background. See ${logPath}.`);
}
