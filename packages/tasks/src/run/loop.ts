import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Signal } from "@remora/claude";
import { firstFew } from "../git/first-few.ts";
import type { Ending } from "../task.ts";
import { Agent } from "./agent.ts";
import { outOfMoney, reachedCap } from "./caps.ts";
import { type CommandResult, runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { commitMessage, failureFeedback } from "./prompt.ts";

const COMMIT = "git commit --quiet --cleanup=whitespace --file=-";

/** Iterates until the work is done and committed, the agent stops, or a cap is reached. */
export async function loop(run: Run): Promise<Ending> {
  const { task, worktree } = run;
  const agent = new Agent(run);
  let before = await worktree.snapshot();
  let idle = 0;
  let wasCommitRefused = false;
  for (;;) {
    run.signal.throwIfAborted();
    const cap = reachedCap(task);
    if (cap) return cap;
    run.emit({ type: "iteration", number: task.iterations + 1, of: task.max_iterations, cost_usd: task.cost_usd });
    const { signals, isOutOfMoney } = await agent.iterate();
    const stop = stopOf(signals);
    if (stop) return stop;

    idle = (await worktree.snapshot()) === before ? idle + 1 : 0;
    if (signals.some(({ type }) => type === "COMPLETE")) {
      const failures = await runChecks(run);
      const refusal = failures.length === 0 ? await commit(run) : undefined;
      if (failures.length === 0 && !refusal) return { status: "done", reason: null };
      // The agent can mend what a hook objects to, but not a signing key.
      if (refusal && wasCommitRefused && idle > 0) {
        return { status: "failed", reason: `The checks passed, but git would not commit:\n${refusal.output}` };
      }
      wasCommitRefused = refusal !== undefined;
      task.feedback.push(...(refusal ? [refusal] : failures).map(failureFeedback));
      run.save();
    }
    if (isOutOfMoney) return outOfMoney(task);
    if (idle >= run.config.max_idle_iterations) {
      const advice = "Resume it with a message that helps it on.";
      return { status: "exhausted", reason: `No file changed in ${idle} iterations in a row. ${advice}` };
    }
    before = await worktree.snapshot();
  }
}

/** BLOCKED outranks PENDING, and both outrank COMPLETE. */
function stopOf(signals: Signal[]): Ending | undefined {
  const payloads = (wanted: string): string =>
    [...new Set(signals.filter(({ type }) => type === wanted).map(({ payload }) => payload))].join("\n");
  const [blocked, pending] = [payloads("BLOCKED"), payloads("PENDING")];
  if (blocked) return { status: "blocked", reason: blocked };
  return pending ? { status: "pending", reason: pending } : undefined;
}

/** Runs every check, so that the agent hears of all failures at once. */
function runChecks(run: Run): Promise<CommandResult[]> {
  return run.worktree.recordingByProducts(async () => {
    const results: CommandResult[] = [];
    for (const check of run.task.checks) results.push(await runCommand(run, "check", check));
    return results.filter(({ exitCode }) => exitCode !== 0);
  });
}

/** Commits with the repository's own hooks, and returns the failure if there is one. */
async function commit(run: Run): Promise<CommandResult | undefined> {
  const { task, worktree } = run;
  const leftOut = task.by_products.filter(
    (path) => !task.claimed.includes(path) && existsSync(join(task.worktree, path)),
  );
  if (leftOut.length > 0) {
    run.emit({ type: "notice", message: `Made by setup or a check, so left out of the commit: ${firstFew(leftOut)}.` });
  }
  if (!(await worktree.stage())) return void run.emit({ type: "notice", message: "There was nothing new to commit." });
  const result = await runCommand(run, "commit", COMMIT, {
    input: commitMessage(task),
    env: await worktree.git.identity(),
  });
  return result.exitCode === 0 ? undefined : result;
}
