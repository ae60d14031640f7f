import { existsSync, realpathSync, rmSync } from "node:fs";
import { RemoraError } from "@remora/protocol";
import type { TaskRecord } from "../task.ts";
import { firstFew } from "./first-few.ts";
import { Git } from "./git.ts";
import { Worktree } from "./worktree.ts";

/** Removes a task's worktree and branch. Without `force` it refuses when that would lose any work. */
export async function removeWork(task: TaskRecord, env: NodeJS.ProcessEnv, force: boolean): Promise<void> {
  if (force && !existsSync(task.root)) return rmSync(task.worktree, { recursive: true, force: true });
  const checkout = new Git(task.root, env);
  const folder = await checkout.folderOf(task.branch);
  const losses = force ? [] : await workAtRisk(task, checkout);
  if (losses.length > 0) {
    const advice = `To throw that away, run \`remora tasks clean --force ${task.id}\`.`;
    throw new RemoraError("unsaved_work", `${task.id} stays, because ${losses.join(", and ")}. ${advice}`);
  }
  if (folder && existsSync(folder) && !(existsSync(task.worktree) && folder === realpathSync(task.worktree))) {
    throw new RemoraError("unsaved_work", `${task.id} stays, because ${task.branch} is checked out in ${folder}.`);
  }
  rmSync(task.worktree, { recursive: true, force: true });
  // This drops git's record of that one worktree, where `prune` would drop those of the user's too.
  await checkout.attempt(["worktree", "remove", "--force", "--force", task.worktree]);
  if (await checkout.commitOf(`refs/heads/${task.branch}`))
    await checkout.run(["branch", "--delete", "--force", task.branch]);
}

async function workAtRisk(task: TaskRecord, checkout: Git): Promise<string[]> {
  const worktree = new Worktree(task, checkout.env);
  const loose = worktree.exists ? await worktree.uncommitted() : [];
  const tips = [
    await checkout.commitOf(`refs/heads/${task.branch}`),
    worktree.exists && (await worktree.git.commitOf("HEAD")),
  ];
  let unmerged = 0;
  for (const tip of new Set(tips)) if (tip) unmerged += await countUnmerged(checkout, task, tip);
  return [
    ...(unmerged > 0 ? [`${task.branch} has ${unmerged} unmerged commit${unmerged === 1 ? "" : "s"}`] : []),
    ...(loose.length > 0 ? [`${task.worktree} has uncommitted work in ${firstFew(loose)}`] : []),
  ];
}

async function countUnmerged(git: Git, task: TaskRecord, tip: string): Promise<number> {
  const elsewhere = [task.base_commit, `--exclude=${task.branch}`, "--branches"];
  const count = Number(await git.run(["rev-list", "--count", tip, "--not", ...elsewhere]));
  if (count === 0 || task.base_branch === null) return count;
  // After a squash or a rebase the commits differ, but merging them would add nothing.
  const base = `refs/heads/${task.base_branch}`;
  const merged = await git.ask(["merge-tree", "--write-tree", base, tip]);
  return merged !== undefined && merged === (await git.ask(["rev-parse", `${base}^{tree}`])) ? 0 : count;
}
