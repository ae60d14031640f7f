import { swarmTools, TASK_GUIDE } from "@remora/client";
import type { LoadedConfig } from "@remora/config";
import { errorMessage } from "@remora/protocol";
import type { Task, Tasks } from "@remora/tasks";
import { SwarmLink } from "../../host-client.ts";
import { warn } from "../../output.ts";
import { showInBar } from "./bar.ts";
import { reportTo } from "./code-agent.ts";
import { Progress } from "./progress.ts";
import { Questions } from "./questions.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface AttendOptions {
  json?: boolean;
  skipPermissions?: boolean;
  isDetached?: boolean;
}

/** Runs a task in this process, with its progress on the terminal, its state in the bar and its questions asked. */
export async function attend(tasks: Tasks, task: Task, loaded: LoadedConfig, options: AttendOptions): Promise<Task> {
  const { json, skipPermissions, isDetached = false } = options;
  const cancel = new AbortController();
  const stop = (): void => cancel.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  // The terminal may close, or a pipe's reader leave, while the task still has its state to save.
  process.stderr.on("error", () => {});
  const bar = await showInBar(task);
  const progress = new Progress(json ? process.stderr : process.stdout);
  const questions = process.stdin.isTTY && process.stderr.isTTY ? new Questions(progress, bar, cancel) : undefined;
  const swarm = new SwarmLink(task.root, task.worktree);
  let ended: Task | undefined;
  try {
    let latest: Task;
    for (;;) {
      latest = await tasks.run(task.id, {
        config: loaded.config.tasks,
        trusted: loaded.trusted,
        skipPermissions,
        askPermission: questions && ((request) => questions.permission(request)),
        tools: { list: swarmTools(swarm, () => `task ${task.id}`), guide: TASK_GUIDE },
        signal: cancel.signal,
        onEvent(event) {
          if (event.type === "started" && isDetached && process.connected) process.disconnect();
          progress.show(event);
        },
      });
      const message = latest.status === "pending" ? await questions?.answer(() => isPending(tasks, task)) : undefined;
      if (message === undefined) break;
      await tasks.revise(task.id, { message });
    }
    progress.close();
    await reportTo(swarm, latest).catch((error) =>
      warn(`The report did not reach its code agent: ${errorMessage(error)}`),
    );
    ended = tasks.get(task.id);
    return ended;
  } finally {
    progress.close();
    await Promise.all([swarm.close(), bar.finish(ended?.status, isDetached)]);
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

/** While its question is on the screen, another terminal may answer, cancel or remove the task. */
function isPending(tasks: Tasks, { id }: Task): boolean {
  try {
    return tasks.get(id).status === "pending";
  } catch {
    return false;
  }
}
