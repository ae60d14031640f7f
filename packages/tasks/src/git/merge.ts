import { RemoraError } from "@remora/protocol";
import type { TaskRecord } from "../task.ts";
import { firstFew } from "./first-few.ts";
import { Git } from "./git.ts";
import { Worktree } from "./worktree.ts";

/** Merges a done task into a branch that is checked out, and returns its name. Unless that is clean, nothing changes. */
export async function mergeTask(task: TaskRecord, env: NodeJS.ProcessEnv, into: string | undefined): Promise<string> {
  const refuse = (code: string, why: string): RemoraError =>
    new RemoraError(code, `Nothing was merged, and ${task.branch} stays: ${why}`);
  if (task.status !== "done") {
    const advice = `To take its work as it is, run \`remora tasks diff ${task.id} | git apply\`.`;
    throw refuse("task_not_done", `the task is ${task.status}, not done. ${advice}`);
  }
  const worktree = new Worktree(task, env);
  const loose = worktree.exists ? await worktree.uncommitted() : [];
  if (loose.length > 0) throw refuse("uncommitted", `${task.worktree} has uncommitted changes to ${firstFew(loose)}.`);

  const checkout = new Git(task.root, env);
  const target = into ?? task.base_branch ?? (await checkout.currentBranch());
  if (!target) throw refuse("no_target", "no branch is checked out. Name one with --into.");
  const folder = await checkout.folderOf(target);
  if (!folder) throw refuse("no_target", `${target} is not checked out. Switch to it, or name another with --into.`);
  const git = new Git(folder, env).with(await checkout.identity());
  if (await git.commitOf("MERGE_HEAD")) throw refuse("merge_in_progress", `finish the merge in ${folder} first.`);

  // A rehearsal that touches no file. Git before 2.38 lacks it, and finds the conflict below.
  const rehearsal = await git.attempt([
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "HEAD",
    task.branch,
  ]);
  const conflicts = rehearsal.exitCode === 1 ? rehearsal.stdout.split("\n").slice(1).filter(Boolean) : [];
  if (conflicts.length > 0) {
    const advice = `To resolve that by hand, run \`git merge ${task.branch}\`.`;
    throw refuse("conflict", `it conflicts with ${target} in ${firstFew(conflicts)}. ${advice}`);
  }
  const merge = await git.attempt(["merge", "--no-edit", "--no-autostash", "--no-overwrite-ignore", task.branch]);
  if (merge.exitCode === 0) return target;
  if (await git.commitOf("MERGE_HEAD")) await git.run(["merge", "--abort"]);
  throw refuse("conflict", `git said:\n${[merge.stderr, merge.stdout].join("\n").trim()}`);
}
