import { Git } from "../git/git.ts";
import { startMerge } from "../git/merge.ts";
import { followMerge } from "../git/submodules.ts";
import { type CommandResult, runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { conflictFeedback, failureFeedback, markerFeedback } from "./prompt.ts";

/**
 * Merges the commit that a task must catch up with into its worktree, and leaves the conflicts in the files.
 * The agent then only has to edit, which it may do anyway, and the task's next commit ends the merge.
 */
export async function catchUp(run: Run): Promise<void> {
  const { task, worktree } = run;
  const { git } = worktree;
  if (task.catch_up === null || (await git.reaches(task.catch_up, ["HEAD"]))) return;
  if (!(await git.commitOf("MERGE_HEAD"))) {
    await worktree.makeWayFor(task.catch_up);
    await startMerge(git.with(await git.identity()), ["--no-ff", task.catch_up]);
  }
  await followMerge(git, new Git(task.root, run.env));
  const status = await git.run(["-c", "core.quotePath=false", "status", "--short", "--untracked-files=no"]);
  const conflicts = status.split("\n").filter((line) => /^(U.|.U|AA|DD)/.test(line));
  if (conflicts.length > 0) task.feedback.push(conflictFeedback(conflicts));
  else await setUpAgain(run);
}

/** What the agent must still do before the checks are worth running. */
export async function unfinishedMerge(run: Run): Promise<string[]> {
  const { task, worktree } = run;
  if (task.catch_up === null) return [];
  const markers = await conflictMarkers(run, await worktree.snapshot());
  if (markers.length > 0) return [markerFeedback(markers)];
  const failure = await setUpAgain(run);
  return failure ? [failureFeedback(failure)] : [];
}

/** A merge may bring new dependencies, which the agent is not allowed to install. It returns the first failure. */
function setUpAgain(run: Run): Promise<CommandResult | undefined> {
  return run.worktree.recordingByProducts(async () => {
    for (const command of run.config.setup) {
      const result = await runCommand(run, "setup", command);
      if (result.exitCode !== 0) return result;
    }
    return undefined;
  });
}

/** The `path:line` of each conflict marker in `tree` that neither side of the merge under way has. */
async function conflictMarkers({ worktree: { git } }: Run, tree: string): Promise<string[]> {
  if (!(await git.commitOf("MERGE_HEAD"))) return [];
  const addedTo = async (side: string): Promise<string[]> => {
    const check = ["-c", "core.quotePath=false", "diff", "--no-color", "--check", side, tree, "--"];
    const { stdout } = await git.with({ LC_ALL: "C" }).attempt(check);
    return stdout.match(/^.+:\d+(?=: leftover conflict marker$)/gm) ?? [];
  };
  const theirs = new Set(await addedTo("MERGE_HEAD"));
  return (await addedTo("HEAD")).filter((place) => theirs.has(place));
}
