import { startMerge } from "../git/merge.ts";
import { runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { conflictFeedback } from "./prompt.ts";

/**
 * Merges the commit that a task must catch up with into its worktree, and leaves the conflicts in the files.
 * The agent then only has to edit, which it may do anyway, and the task's next commit ends the merge.
 */
export async function catchUp(run: Run): Promise<void> {
  const { task, worktree, config } = run;
  if (task.catch_up === null || (await worktree.git.reaches(task.catch_up, ["HEAD"]))) return;
  if (await worktree.git.commitOf("MERGE_HEAD")) return;
  await worktree.makeWayFor(task.catch_up);
  const conflicts = await startMerge(worktree.git.with(await worktree.git.identity()), ["--no-ff", task.catch_up]);
  if (conflicts.length > 0) {
    const status = await worktree.git.run(["-c", "core.quotePath=false", "status", "--short", "--untracked-files=no"]);
    task.feedback.push(conflictFeedback(status.split("\n").filter((line) => /^(U.|.U|AA|DD)/.test(line))));
    run.save();
  }
  // The merge may bring new dependencies. A conflict can make setup fail, and then the checks show what that costs.
  await worktree.recordingByProducts(async () => {
    for (const command of config.setup) await runCommand(run, "setup", command);
  });
}

/** The `path:line` of each conflict marker in `tree` that neither side of the merge under way has. */
export async function conflictMarkers({ worktree: { git } }: Run, tree: string): Promise<string[]> {
  if (!(await git.commitOf("MERGE_HEAD"))) return [];
  const addedTo = async (side: string): Promise<string[]> => {
    const check = ["-c", "core.quotePath=false", "diff", "--no-color", "--check", side, tree, "--"];
    const { stdout } = await git.with({ LC_ALL: "C" }).attempt(check);
    return stdout.match(/^.+:\d+(?=: leftover conflict marker$)/gm) ?? [];
  };
  const theirs = new Set(await addedTo("MERGE_HEAD"));
  return (await addedTo("HEAD")).filter((place) => theirs.has(place));
}
