import { Git } from "../git/git.ts";
import { scratchOf, Worktree } from "../git/worktree.ts";
import { type CommandResult, runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { furnish } from "./prepare.ts";

/** Runs every check, so that the agent hears of all failures at once, and returns the failures. */
export async function runChecks(run: Run): Promise<CommandResult[]> {
  if (run.task.checks.length === 0) return [];
  return run.worktree.recordingByProducts(async () => {
    const results: CommandResult[] = [];
    for (const check of run.task.checks) results.push(await runCommand(run, "check", check));
    return results.filter(({ exitCode }) => exitCode !== 0);
  });
}

/** Runs `work` in a worktree that has only a commit, its submodules, the copies and what setup makes. Then it goes. */
export function inFreshWorktree<T>(run: Run, commit: string, work: (fresh: Run) => Promise<T>): Promise<T> {
  return inScratchWorktree(run, commit, async (fresh) => {
    await furnish(fresh, new Git(run.task.root, run.env));
    return work(fresh);
  });
}

/** The same, with nothing but the commit. */
export async function inScratchWorktree<T>(run: Run, commit: string, work: (fresh: Run) => Promise<T>): Promise<T> {
  const task = scratchOf(run.task);
  const worktree = new Worktree(task, run.env, undefined);
  const fresh: Run = { ...run, task, worktree, env: { ...run.env, PWD: task.worktree } };
  try {
    await worktree.create(commit);
    return await work(fresh);
  } finally {
    await worktree.remove();
  }
}
