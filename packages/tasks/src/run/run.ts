import { errorMessage, RemoraError, tasksConfigSchema } from "@remora/protocol";
import * as z from "zod";
import { Worktree } from "../git/worktree.ts";
import { appendLog } from "../store/log.ts";
import type { TaskStore } from "../store/store.ts";
import type { Ending, TaskRecord } from "../task.ts";
import { watchForCancel } from "./cancel.ts";
import { millisecondsLeft, outOfTime, reachedCap } from "./caps.ts";
import type { Run, RunOptions } from "./context.ts";
import { loop } from "./loop.ts";
import { prepare } from "./prepare.ts";

/** How much of its running time a task that is killed may forget. */
const SAVE_MS = 10_000;

/** Runs a task whose lock is held, until it ends one way or another. */
export async function runTask(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  options: RunOptions,
): Promise<TaskRecord> {
  const { data: config, error } = tasksConfigSchema.safeParse(options.config ?? {});
  if (error) throw new RemoraError("invalid_config", `The run's config is not valid:\n${z.prettifyError(error)}`);
  const left = millisecondsLeft(task);
  const deadline = Number.isFinite(left) ? AbortSignal.timeout(Math.max(0, Math.ceil(left))) : undefined;
  const cancel = watchForCancel(store, task.id);
  const startedAt = performance.now() / 1000 - task.elapsed_seconds;
  const run: Run = {
    task,
    store,
    config,
    options,
    worktree: new Worktree(task, env, store),
    env: {
      ...env,
      PWD: task.worktree,
      AXIOM_TASK_ID: task.id,
      AXIOM_AGENT_ID: task.persona.name,
      REMORA_ROOT: task.root,
    },
    signal: AbortSignal.any([cancel.signal, options.signal, deadline].filter((signal) => signal !== undefined)),
    emit(event) {
      appendLog(store, task.id, event);
      options.onEvent?.(event);
    },
    save() {
      task.elapsed_seconds = Math.ceil((performance.now() / 1000 - startedAt) * 1000) / 1000;
      store.write(task);
    },
  };

  let ending: Ending;
  const saver = setInterval(() => attempt(run.save), SAVE_MS);
  try {
    task.status = "running";
    task.reason = null;
    run.save();
    run.emit({ type: "started", id: task.id, branch: task.branch, worktree: task.worktree });
    ending = reachedCap(task) ?? (await prepare(run).then(() => loop(run)));
  } catch (cause) {
    if (deadline?.aborted) ending = outOfTime(task);
    else if (run.signal.aborted) ending = { status: "cancelled", reason: null };
    else ending = { status: "failed", reason: errorMessage(cause) };
  } finally {
    clearInterval(saver);
    cancel.stop();
  }
  task.status = ending.status;
  task.reason = ending.reason;
  task.verified = ending.status === "done" && task.verified_tree !== null;
  run.save();
  run.emit({ type: "finished", ...ending });
  return task;
}

/** A failure in a timer would end the process. If it lasts, the next save of the run itself reports it. */
function attempt(save: () => void): void {
  try {
    save();
  } catch {}
}
