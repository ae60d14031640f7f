import type { Signal } from "@remora/claude";
import type { Ending } from "../task.ts";
import { Agent } from "./agent.ts";
import { outOfMoney, reachedCap } from "./caps.ts";
import { catchUp } from "./catch-up.ts";
import type { Run } from "./context.ts";
import { type Finish, finish } from "./finish.ts";
import { failureFeedback, messageFeedback } from "./prompt.ts";

/** Iterates until the work is done and committed, the agent stops, or a cap is reached. */
export async function loop(run: Run): Promise<Ending> {
  const { task, worktree } = run;
  const agent = new Agent(run);
  await catchUp(run);
  const resumed = task.awaits_commit ? conclude(run, await finish(run)) : undefined;
  if (resumed) return resumed;
  let before = await worktree.snapshot();
  let idle = 0;
  let lastRefused: string | undefined;
  for (;;) {
    run.signal.throwIfAborted();
    const cap = reachedCap(task);
    if (cap) return cap;
    run.emit({ type: "iteration", number: task.iterations + 1, of: task.max_iterations, cost_usd: task.cost_usd });
    const { stops, reply, isOutOfMoney, isResolved } = await agent.iterate();
    const stop = stopOf(stops);
    if (stop) return stop;
    if (task.awaits_subject && reply !== "") {
      task.subject = reply.split(/\r?\n/, 1).join("").trim();
      task.awaits_subject = false;
    }

    idle = (await worktree.snapshot()) === before ? idle + 1 : 0;
    if (stops.some(({ type }) => type === "COMPLETE") || (isResolved && task.catch_up !== null)) {
      const result = await finish(run);
      const ending = conclude(run, result);
      if (ending) return ending;
      const refused = result.type === "refused" ? `${result.refusal.cause} ${task.subject}` : undefined;
      if (result.type === "refused" && refused === lastRefused && idle > 0) {
        return { status: "failed", reason: `The checks passed, but git would not commit:\n${result.refusal.output}` };
      }
      lastRefused = refused;
    }
    if (isOutOfMoney) return outOfMoney(task);
    if (idle >= run.config.max_idle_iterations) {
      const advice = "Resume it with a message that helps it on.";
      return { status: "exhausted", reason: `No file changed in ${idle} iterations in a row. ${advice}` };
    }
    before = await worktree.snapshot();
  }
}

/** Ends the run, or leaves the agent word of what to mend. */
function conclude({ task, save }: Run, result: Finish): Ending | undefined {
  task.awaits_commit = false;
  if (result.type === "committed") {
    task.verified_tree = result.verifiedTree;
    task.catch_up = null;
    return { status: "done", reason: result.caveat };
  }
  if (result.type === "unfinished") task.feedback.push(...result.feedback);
  else if (result.refusal.cause === "files") task.feedback.push(failureFeedback(result.refusal));
  else if (result.refusal.cause === "message") {
    task.feedback.push(messageFeedback(task, result.refusal));
    task.awaits_subject = true;
  } else {
    task.awaits_commit = true;
    const advice = "Unlock your signing key in gpg-agent or ssh-agent, and resume: that takes no iteration.";
    const reason = `The checks passed, but git could not sign the commit. ${advice}\n${result.refusal.output}`;
    return { status: "failed", reason };
  }
  save();
  return undefined;
}

/** BLOCKED outranks PENDING, and both outrank COMPLETE. */
function stopOf(signals: Signal[]): Ending | undefined {
  const payloads = (wanted: string): string =>
    [...new Set(signals.filter(({ type }) => type === wanted).map(({ payload }) => payload))].join("\n");
  const [blocked, pending] = [payloads("BLOCKED"), payloads("PENDING")];
  if (blocked) return { status: "blocked", reason: blocked };
  return pending ? { status: "pending", reason: pending } : undefined;
}
