import { RemoraError } from "@remora/protocol";
import { firstFew } from "../git/first-few.ts";
import { startMerge } from "../git/merge.ts";
import { handedOver } from "../queue/hand-over.ts";
import type { Run } from "./context.ts";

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
