import { existsSync, rmSync } from "node:fs";
import { RemoraError } from "@remora/protocol";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";
import { atRiskInWorktree, atRiskOnBranch } from "./at-risk.ts";
import { Git } from "./git.ts";
import { scratchOf, Worktree } from "./worktree.ts";

/** Removes a task's worktree and branch. Without `force` it refuses when that would lose any work. */
export async function removeWork(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  force: boolean,
): Promise<void> {
  const scratch = scratchOf(task);
  if (force && !existsSync(task.root)) {
    for (const { worktree } of [task, scratch]) rmSync(worktree, { recursive: true, force: true });
    return;
  }
  const checkout = new Git(task.root, env);
  const worktree = new Worktree(task, env, store);
  const folder = await worktree.otherFolder();
  if (folder)
    throw new RemoraError("unsaved_work", `${task.id} stays, because ${task.branch} is checked out in ${folder}.`);
  const losses = force
    ? []
    : [...(await atRiskOnBranch(task, checkout)), ...(await atRiskInWorktree(task, checkout, worktree))];
  if (losses.length > 0) {
    const advice = `To throw that away, run \`remora tasks clean --force ${task.id}\`.`;
    throw new RemoraError("unsaved_work", `${task.id} stays, because ${losses.join(", and ")}. ${advice}`);
  }
  if (existsSync(scratch.worktree)) await new Worktree(scratch, env, undefined).remove();
  await worktree.remove();
  if (await checkout.commitOf(`refs/heads/${task.branch}`))
    await checkout.run(["branch", "--delete", "--force", task.branch]);
}
