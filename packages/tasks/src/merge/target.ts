import { RemoraError } from "@remora/protocol";
import { firstFew } from "../git/first-few.ts";
import { Git } from "../git/git.ts";
import { strandedSubmodules } from "../git/merge.ts";
import type { Run } from "../run/context.ts";
import type { TaskRecord } from "../task.ts";

/** A branch that a task may be merged into. */
export interface Target {
  branch: string;
  /** Git in the folder where it is checked out. */
  git: Git;
  /** Its last commit, and the task's. */
  head: string;
  tip: string;
}

export function refusal(task: TaskRecord, code: string, why: string): RemoraError {
  return new RemoraError(code, `Nothing was merged, and ${task.branch} stays: ${why}`);
}

export function adviceForUnfinished({ id, status, catch_up, worktree }: TaskRecord): string {
  if (status === "queued") return "Merge it once it has run.";
  if (catch_up === null) return `To take its work as it is, run \`remora tasks diff ${id} | git apply\`.`;
  // Its diff may hold conflict markers, which must not reach the checkout.
  const resume = `\`remora tasks ${status === "pending" ? "answer" : "resume"} ${id} "…"\``;
  return `Its fix is unfinished in ${worktree}, where you may edit too. Go on with ${resume}, and merge again.`;
}

/** Throws whatever stands in the way of a merge, and is not for the task's agent to mend. */
export async function findTarget(run: Run, into: string | undefined): Promise<Target> {
  const { task, worktree } = run;
  const refuse = (code: string, why: string): RemoraError => refusal(task, code, why);
  if (task.status !== "done")
    throw refuse("task_not_done", `the task is ${task.status}, not done. ${adviceForUnfinished(task)}`);
  const loose = worktree.exists ? await worktree.uncommitted() : [];
  if (loose.length > 0) throw refuse("uncommitted", `${task.worktree} has uncommitted changes to ${firstFew(loose)}.`);

  const checkout = new Git(task.root, run.env);
  const branch = into ?? task.base_branch ?? (await checkout.currentBranch());
  if (!branch) throw refuse("no_target", "no branch is checked out. Name one with --into.");
  const folder = await checkout.folderOf(branch);
  const tip = await checkout.commitOf(`refs/heads/${task.branch}`);
  if (!tip) throw new RemoraError("no_such_branch", `Nothing was merged, because the branch ${task.branch} is gone.`);
  if (branch === task.branch) throw refuse("no_target", "it cannot go into itself. Name another branch with --into.");
  const head = await checkout.commitOf(`refs/heads/${branch}`);
  if (!head) throw refuse("no_target", `there is no branch ${branch}. Name another with --into.`);
  if (!folder) throw refuse("no_target", `${branch} is not checked out. Switch to it, or name another with --into.`);
  const git = new Git(folder, { ...run.env, PWD: folder }).with(await checkout.identity());
  if (await git.commitOf("MERGE_HEAD")) throw refuse("merge_in_progress", `finish the merge in ${folder} first.`);

  for (const parent of task.after) {
    const inherited = await git.ask(["merge-base", tip, `refs/heads/remora/${parent}`]);
    if (inherited && !(await git.reaches(inherited, [head])))
      throw refuse("parent_not_merged", `it holds the work of ${parent}, which is not in ${branch}. Merge that first.`);
  }
  const stranded = await strandedSubmodules(task, worktree, git, tip);
  if (stranded.length > 0) {
    const advice = "Push that commit, or check the submodule out here, and merge again.";
    throw refuse(
      "submodule",
      `${branch} would point at a commit of ${firstFew(stranded)} that ${folder} lacks. ${advice}`,
    );
  }
  return { branch, git, head, tip };
}
