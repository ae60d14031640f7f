import { TASK_GUIDE, taskTools } from "@remora/client";
import type { LoadedConfig } from "@remora/config";
import { errorMessage } from "@remora/protocol";
import type { RunOptions, Task, TaskStatus, Tasks } from "@remora/tasks";
import { SwarmLink } from "../../host-client.ts";
import { warn } from "../../output.ts";
import { isTrustedWith } from "./agent-trust.ts";
import { showInBar } from "./bar.ts";
import { reportTo } from "./code-agent.ts";
import { startDue } from "./detach.ts";
import { TaskFeedback } from "./feedback.ts";
import { Progress } from "./progress.ts";
import { Questions } from "./questions.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface AttendOptions {
  json?: boolean;
  skipPermissions?: boolean;
  isDetached?: boolean;
}

interface Attendance {
  runOptions: RunOptions;
  /** Only at a terminal. */
  questions: Questions | undefined;
  /** The swarm of the user's checkout. */
  swarm: SwarmLink;
}

/** Runs a task in this process, and then starts what was queued behind it. */
export function attend(tasks: Tasks, task: Task, loaded: LoadedConfig, options: AttendOptions): Promise<Task> {
  return attendTo(tasks, task, loaded, options, async ({ runOptions, questions, swarm }) => {
    let latest: Task;
    for (;;) {
      latest = await tasks.run(task.id, runOptions);
      const message =
        latest.status === "pending" ? await questions?.answer(() => statusOf(tasks, task) === "pending") : undefined;
      if (message === undefined) break;
      await tasks.revise(task.id, { message });
    }
    if (latest.status === "queued") return latest;
    if (!runOptions.signal?.aborted) await startDue(tasks, task);
    await reportTo(swarm, latest).catch((error) =>
      warn(`The report did not reach its code agent: ${errorMessage(error)}`),
    );
    return tasks.get(task.id);
  });
}

/** While `work` lasts, the task has its progress on the terminal, its state in the bar and its questions asked. */
export async function attendTo<T>(
  tasks: Tasks,
  task: Task,
  loaded: LoadedConfig,
  { json, skipPermissions, isDetached = false }: AttendOptions,
  work: (attendance: Attendance) => Promise<T>,
): Promise<T> {
  const cancel = new AbortController();
  const stop = (signal: NodeJS.Signals): void => {
    // A shutdown sends these to every process, and must leave the queue as it is.
    if (signal !== "SIGINT" && statusOf(tasks, task) === "queued") process.exit(1);
    cancel.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  // The terminal may close, or a pipe's reader leave, while the task still has its state to save.
  if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => {});
  const bar = await showInBar(task);
  const progress = new Progress(json ? process.stderr : process.stdout);
  const questions = process.stdin.isTTY && process.stderr.isTTY ? new Questions(progress, bar, cancel) : undefined;
  const swarm = new SwarmLink(task.root, task.worktree);
  const ownSwarm = new SwarmLink(task.worktree);
  const feedback = new TaskFeedback(task, loaded.config);
  const runOptions: RunOptions = {
    config: loaded.config.tasks,
    trusted: isTrustedWith(task, loaded),
    skipPermissions,
    askPermission: questions && ((request) => questions.permission(request)),
    tools: { list: taskTools(ownSwarm, swarm, () => `task ${task.id}`), guide: TASK_GUIDE },
    beforeTurn: feedback.beforeTurn,
    afterTools: feedback.afterTools,
    analyse: async (range) => (await import("@remora/swarm/check")).checkRevisions({ ...range, env: process.env }),
    signal: cancel.signal,
    onEvent(event) {
      if ((event.type === "started" || event.type === "queued") && isDetached && process.connected)
        process.disconnect();
      if (event.type === "queued") bar.update("idle");
      if (event.type === "started") bar.update("working");
      progress.show(event);
    },
  };
  try {
    return await work({ runOptions, questions, swarm });
  } finally {
    progress.close();
    await Promise.all([
      swarm.close(),
      ownSwarm.stopHost(),
      feedback.close(),
      bar.finish(statusOf(tasks, task), isDetached),
    ]);
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

/** Another terminal may answer, cancel or remove the task at any time. */
function statusOf(tasks: Tasks, { id }: Task): TaskStatus | undefined {
  try {
    return tasks.get(id).status;
  } catch {
    return undefined;
  }
}
