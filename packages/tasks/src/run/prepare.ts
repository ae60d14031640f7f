import { RemoraError } from "@remora/protocol";
import { Git } from "../git/git.ts";
import { runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { copyIntoWorktree } from "./copy.ts";
import { preflight } from "./preflight.ts";

/** Makes the worktree usable, and stops the task before it costs anything if a check cannot even start there. */
export async function prepare(run: Run): Promise<void> {
  const { task, worktree } = run;
  const checkout = new Git(task.root, run.env);
  if (!worktree.exists) {
    task.stage = "new";
    run.save();
    await worktree.create();
    task.stage = "checked_out";
    run.save();
    if (task.iterations === 0) await warnOfUncommitted(run, checkout);
  }
  if (task.stage === "ready") return;
  for (const pattern of run.config.copy) await copyIntoWorktree(run, checkout, pattern);
  await worktree.recordingByProducts(async () => {
    for (const command of run.config.setup) {
      const { exitCode } = await runCommand(run, "setup", command);
      if (exitCode !== 0)
        throw new RemoraError("setup_failed", `\`${command}\` failed. Mend tasks.setup in remora.yaml, and resume.`);
    }
    if (task.preflight) await preflight(run, checkout);
  });
  task.stage = "ready";
  run.save();
}

async function warnOfUncommitted(run: Run, checkout: Git): Promise<void> {
  if ((await checkout.commitOf("HEAD")) !== run.task.base_commit) return;
  if (await checkout.ask(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])) {
    run.emit({ type: "notice", message: "The task starts from your last commit, without your uncommitted changes." });
  }
}
