import { existsSync, realpathSync, rmSync } from "node:fs";
import { findProject, loadConfig } from "@remora/config";
import { hostLogPath, sessionsPath, swarmStorage } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import type { Task, Tasks } from "@remora/tasks";
import { warn } from "../../output.ts";

/** Cleans a task, and then removes what feedback and a host kept about its worktree. */
export async function removeTask(tasks: Tasks, task: Task, options: { force?: boolean } = {}): Promise<void> {
  const { env } = process;
  const root = existsSync(task.worktree) ? realpathSync.native(task.worktree) : task.worktree;
  const indexPath = indexOf(root);
  await tasks.clean(task.id, options);
  try {
    const { discardIndex, removeDatabase } = await import("@remora/swarm/feedback");
    removeDatabase(sessionsPath(env, root));
    rmSync(hostLogPath(env, root), { force: true });
    if (indexPath) discardIndex(indexPath, task.created_at);
  } catch (error) {
    warn(`${task.id} is removed, but not all that was stored about its worktree: ${errorMessage(error)}`);
  }
}

/** The index is known by an id that goes with the worktree. */
function indexOf(root: string): string | undefined {
  const project = existsSync(root) ? findProject(root) : undefined;
  // A broken worktree would otherwise stand for a repository around it.
  if (project?.root !== root || !project.git) return undefined;
  return swarmStorage(process.env, project, loadConfig(process.env, project).config).indexPath;
}
