import { findProject, type LoadedConfig } from "@remora/config";
import { errorMessage, RemoraError } from "@remora/protocol";
import type { MergeOptions, Task, Tasks } from "@remora/tasks";
import { print, printJson, warn } from "../../output.ts";
import { attendTo } from "./attend.ts";
import { removeFromBar } from "./bar.ts";
import { startDue } from "./detach.ts";
import { type CommonOptions, findTask, openTasks, settingsFor } from "./locate.ts";
import { removeTask } from "./remove.ts";

type MergeFlags = CommonOptions &
  NonNullable<MergeOptions["settings"]> & { into?: string; keep?: boolean; verify: boolean; fix?: boolean };

/** Merges each task in turn. One that fails holds up only its dependents, which refuse to land without it. */
export async function merge(ids: string[], flags: MergeFlags): Promise<void> {
  const { maxIterations, budgetUsd, timeout, allow } = flags;
  if (!flags.fix && [maxIterations, budgetUsd, timeout, allow].some((value) => value !== undefined))
    throw new RemoraError("usage", "Caps and --allow are for the agent that --fix starts, so add --fix.");
  const tasks = openTasks();
  const chosen: Task[] = [];
  for (const { id } of tasks.inMergeOrder(ids)) chosen.push(await findTask(tasks, id, flags));
  // Read before the first merge, which may bring settings that nobody has trusted yet.
  const roots = new Set(flags.verify ? chosen.map(({ root }) => root) : []);
  const settings = new Map<string, LoadedConfig>();
  for (const root of roots) settings.set(root, await settingsFor(findProject(root), flags));
  for (const task of chosen) {
    try {
      await report(tasks, task, await mergeOne(tasks, task, settings.get(task.root), flags), flags);
    } catch (error) {
      if (ids.length === 1 || isCancel(error)) throw error;
      process.exitCode = 1;
      if (flags.json) printJson({ id: task.id, into: null, removed: false, reason: errorMessage(error) });
      warn(errorMessage(error));
    }
  }
}

async function mergeOne(
  tasks: Tasks,
  task: Task,
  loaded: LoadedConfig | undefined,
  flags: MergeFlags,
): Promise<string> {
  const { into, fix, json, maxIterations, budgetUsd, timeout, allow } = flags;
  if (!loaded) return tasks.merge(task.id, { into });
  const settings = { maxIterations, budgetUsd, timeout, allow };
  return attendTo(tasks, task, loaded, { json }, async ({ runOptions }) => {
    try {
      return await tasks.merge(task.id, { into, verify: runOptions, fix, settings });
    } catch (error) {
      throw runOptions.signal?.aborted ? new RemoraError("cancelled", errorMessage(error)) : error;
    } finally {
      if (fix && !runOptions.signal?.aborted) await startDue(tasks, task);
    }
  });
}

async function report(tasks: Tasks, task: Task, into: string, { keep, json, verify }: MergeFlags): Promise<void> {
  await removeFromBar(task);
  const warnings = await tasks.staleSubmodules(task, into);
  const problem = keep ? undefined : await removeTask(tasks, task).catch(errorMessage);
  const removed = !keep && !problem;
  if (task.reason && !verify) warnings.push(`It was not verified. ${task.reason}`);
  if (problem) warnings.push(problem);
  if (json) printJson({ id: task.id, into, removed, warnings });
  else
    print(`Merged ${task.branch} into ${into}${removed ? ", and removed the task with its worktree and branch" : ""}.`);
  for (const warning of warnings) warn(warning);
}

function isCancel(error: unknown): boolean {
  return error instanceof RemoraError && error.code === "cancelled";
}
