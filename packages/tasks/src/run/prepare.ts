import { RemoraError } from "@remora/protocol";
import { atRiskInWorktree } from "../git/at-risk.ts";
import { firstFew } from "../git/first-few.ts";
import { Git } from "../git/git.ts";
import { checkOutSubmodules, emptySubmodules } from "../git/submodules.ts";
import { runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { copyHooks, copyIntoWorktree } from "./copy.ts";
import { startFromParents } from "./parents.ts";
import { preflight } from "./preflight.ts";

/** Makes the worktree usable, and stops the task before it costs anything if a check cannot even start there. */
export async function prepare(run: Run): Promise<void> {
  const { task, worktree } = run;
  const checkout = new Git(task.root, run.env);
  if (!worktree.exists) await createWorktree(run, checkout);
  if (task.stage === "ready") return;
  await startFromParents(run);
  await furnish(run, checkout);
  const empty = await emptySubmodules(worktree.git);
  if (empty.length > 0)
    run.emit({
      type: "notice",
      message: `Your checkout cannot supply these submodules, so they are empty: ${firstFew(empty)}.`,
    });
  if (task.preflight && task.checks.length > 0)
    await worktree.recordingByProducts(() => preflight(run, checkout, empty));
  task.stage = "ready";
  run.save();
}

/** Gives a new worktree what git's checkout leaves out: submodules, hooks, the copies and what setup makes. */
export function furnish(run: Run, checkout: Git): Promise<void> {
  return run.worktree.recordingByProducts(async () => {
    await checkOutSubmodules(run.worktree.git, checkout);
    await copyHooks(run, checkout);
    for (const pattern of run.config.copy) await copyIntoWorktree(run, checkout, pattern);
    for (const command of run.config.setup) {
      const { exitCode } = await runCommand(run, "setup", command);
      if (exitCode !== 0)
        throw new RemoraError("setup_failed", `\`${command}\` failed. Mend tasks.setup in remora.yaml, and resume.`);
    }
  });
}

async function createWorktree(run: Run, checkout: Git): Promise<void> {
  const { task, worktree } = run;
  const folder = await worktree.otherFolder();
  if (folder) {
    const advice = `Switch branches there, or \`git worktree move\` it to ${task.worktree}, and resume.`;
    throw new RemoraError("wrong_branch", `${task.branch} is checked out in ${folder}. ${advice}`);
  }
  // A new worktree replaces git's record of one whose folder was deleted or moved.
  const losses = await atRiskInWorktree(task, checkout, worktree);
  if (losses.length > 0) {
    const advice = "Put the folder back, or save that work and run `git worktree prune`. Then resume.";
    throw new RemoraError("unsaved_work", `${task.worktree} is gone, and ${losses.join(", and ")}. ${advice}`);
  }
  task.stage = "new";
  run.save();
  const complaint = await worktree.create(task.branch);
  if (complaint)
    run.emit({ type: "notice", message: `The post-checkout hook failed, and the task goes on: ${complaint}` });
  task.stage = "checked_out";
  run.save();
  if (task.iterations === 0) await warnOfUncommitted(run, checkout);
}

async function warnOfUncommitted(run: Run, checkout: Git): Promise<void> {
  if ((await checkout.commitOf("HEAD")) !== run.task.base_commit) return;
  if (await checkout.ask(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])) {
    run.emit({ type: "notice", message: "The task starts from your last commit, without your uncommitted changes." });
  }
}
