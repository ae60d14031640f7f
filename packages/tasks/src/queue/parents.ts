import { existsSync, readFileSync } from "node:fs";
import { RemoraError } from "@remora/protocol";
import { firstFew } from "../git/first-few.ts";
import { Git } from "../git/git.ts";
import { startMerge } from "../git/merge.ts";
import type { Run } from "../run/context.ts";
import { writeWhole } from "../store/files.ts";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";

/** Brings the work of a task's parents into its new worktree, and makes that its base. */
export async function startFromParents({ task, store, worktree, save }: Run): Promise<void> {
  if (task.awaits.length === 0) return;
  const git = worktree.git.with(await worktree.git.identity()).configured({ "core.hooksPath": "/dev/null" });
  // A kill may have left one of these merges unfinished.
  await git.attempt(["merge", "--abort"]);
  for (const parent of task.awaits) {
    const tip = handedOver(store, task.id, parent) ?? (await git.commitOf(`refs/heads/remora/${parent}`));
    if (!tip) throw new RemoraError("no_such_branch", `It starts from remora/${parent}, and that branch is gone.`);
    const conflicts = await startMerge(git, ["--ff", tip]);
    if (conflicts.length > 0) {
      await git.run(["merge", "--abort"]);
      await git.run(["reset", "--quiet", "--keep", task.base_commit]);
      const advice = "Merge its parents with `remora tasks merge --fix`, and resume it.";
      const what = `The work of ${parent} conflicts with the rest of this task's start, in ${firstFew(conflicts)}.`;
      throw new RemoraError("conflict", `${what} ${advice}`);
    }
    if (await git.commitOf("MERGE_HEAD")) await git.run(["commit", "--message", `Merge branch 'remora/${parent}'`]);
  }
  task.base_commit = await git.run(["rev-parse", "HEAD"]);
  task.awaits = [];
  save();
}

/**
 * Before a task is removed, it leaves its last commit to each dependent that has yet to start.
 * That is a file beside the dependent's record, whose lock a waiting process holds.
 */
export async function handOver(store: TaskStore, parent: TaskRecord, env: NodeJS.ProcessEnv): Promise<void> {
  const dependents = store.ofRepository(parent.repository).filter(({ awaits }) => awaits.includes(parent.id));
  if (dependents.length === 0) return;
  if (parent.status !== "done") {
    const ids = firstFew(dependents.map(({ id }) => id));
    const advice = `To remove it anyway, run \`remora tasks clean --force ${parent.id}\`.`;
    throw new RemoraError("has_dependents", `${parent.id} stays, because it is awaited by ${ids}. ${advice}`);
  }
  const tip = await new Git(parent.root, env).commitOf(`refs/heads/${parent.branch}`);
  if (tip) for (const { id } of dependents) writeWhole(store.path(id, `after-${parent.id}`), tip);
}

/** The last commit of a parent that was done, and has been removed. */
export function handedOver(store: TaskStore, id: string, parent: string): string | undefined {
  const path = store.path(id, `after-${parent}`);
  return existsSync(path) && !store.has(parent) ? readFileSync(path, "utf8") : undefined;
}
