import { errorMessage, RemoraError, tasksConfigSchema } from "@remora/protocol";
import * as z from "zod";
import { Worktree } from "../git/worktree.ts";
import { awaitTurn } from "../queue/queue.ts";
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

/** Runs a task whose lock is held, once it is its turn, until it ends one way or another. */
export async function runTask(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  options: RunOptions,
): Promise<TaskRecord> {
  const cancel = watchForCancel(store, task.id);
  try {
    const run = openRun(store, task, env, options, cancel.signal);
    const onWait = (reason: string): void => run.emit({ type: "queued", id: task.id, reason });
    try {
      await awaitTurn(store, task, { maxRunning: run.config.max_running, signal: run.signal, onWait });
    } catch (error) {
      if (!run.signal.aborted) throw error;
      return end(run, { status: "cancelled", reason: null });
    }
    return task.status === "queued" ? task : await runAgainstClock(run);
  } finally {
    cancel.stop();
  }
}

/** What the steps of a run or a merge share. */
export function openRun(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  options: RunOptions,
  cancelled: AbortSignal,
): Run {
  const { data: config, error } = tasksConfigSchema.safeParse(options.config ?? {});
  if (error) throw new RemoraError("invalid_config", `The run's config is not valid:\n${z.prettifyError(error)}`);
  return {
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
    signal: options.signal ? AbortSignal.any([cancelled, options.signal]) : cancelled,
    emit(event) {
      appendLog(store, task.id, event);
      options.onEvent?.(event);
    },
    save: () => store.write(task),
  };
}

/** Only this part counts towards the task's time. */
async function runAgainstClock(untimed: Run): Promise<TaskRecord> {
  const { task } = untimed;
  const left = millisecondsLeft(task);
  const deadline = Number.isFinite(left) ? AbortSignal.timeout(Math.max(0, Math.ceil(left))) : undefined;
  const startedAt = performance.now() / 1000 - task.elapsed_seconds;
  const run: Run = {
    ...untimed,
    signal: deadline ? AbortSignal.any([untimed.signal, deadline]) : untimed.signal,
    save() {
      task.elapsed_seconds = Math.ceil((performance.now() / 1000 - startedAt) * 1000) / 1000;
      untimed.save();
    },
  };
  let ending: Ending;
  const saver = setInterval(() => attempt(run.save), SAVE_MS);
  try {
    run.emit({ type: "started", id: task.id, branch: task.branch, worktree: task.worktree });
    ending = reachedCap(task) ?? (await prepare(run).then(() => loop(run)));
  } catch (cause) {
    if (deadline?.aborted) ending = outOfTime(task);
    else if (run.signal.aborted) ending = { status: "cancelled", reason: null };
    else ending = { status: "failed", reason: errorMessage(cause) };
  } finally {
    clearInterval(saver);
  }
  return end(run, ending);
}

function end({ task, save, emit }: Run, ending: Ending): TaskRecord {
  task.status = ending.status;
  task.reason = ending.reason;
  task.verified = ending.status === "done" && task.verified_tree !== null;
  save();
  emit({ type: "finished", ...ending });
  return task;
}

/** A failure in a timer would end the process. If it lasts, the next save of the run itself reports it. */
function attempt(save: () => void): void {
  try {
    save();
  } catch {}
}
