import type { RemoraError } from "@remora/protocol";
import { firstFew } from "../git/first-few.ts";
import { commitMerge, fastForward } from "../git/merge.ts";
import { listBroken } from "../run/breakage.ts";
import { watchForCancel } from "../run/cancel.ts";
import { reachedCap } from "../run/caps.ts";
import type { Run, RunOptions } from "../run/context.ts";
import { mergeFeedback } from "../run/prompt.ts";
import { openRun, runTask } from "../run/run.ts";
import { applySettings, type TaskSettings } from "../settings.ts";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";
import { type Setback, verifiedCandidate } from "./candidate.ts";
import { adviceForUnfinished, findTarget, refusal, type Target } from "./target.ts";

/** How often a merge starts over because the branch moved during its checks. */
const MAX_TRIES = 3;

export interface MergeOptions {
  /** A branch that is checked out. By default the one that the task started from. */
  into?: string;
  /** Merge in a private worktree, and only if the task's checks pass there. They run with these options. */
  verify?: RunOptions;
  /** With `verify`: hand a conflict or a failure back to the task's agent, within its caps, and try again. */
  fix?: boolean;
  /** With `fix`: new totals for the task's caps, and more rules for what it may do. */
  settings?: Pick<TaskSettings, "maxIterations" | "budgetUsd" | "timeout" | "allow">;
}

interface Attempt {
  target: Target;
  setback?: Setback;
}

/** Merges a done task whose lock is held, and returns the branch's name. */
export async function mergeTask(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  options: MergeOptions,
): Promise<string> {
  const fixing = options.fix ? options.verify : undefined;
  const runAgent = async (runOptions: RunOptions): Promise<void> => {
    const ended = await runTask(store, task, env, runOptions);
    if (ended.status === "done") return;
    const why = `it was handed back to its agent, and is now ${ended.status}. ${ended.reason ?? ""}`.trim();
    throw refusal(task, "not_fixed", `${why}\n${adviceForUnfinished(ended)}`);
  };
  if (fixing) applySettings(task, options.settings ?? {});
  // A kill cut the last fix short.
  if (fixing && task.catch_up !== null && ["interrupted", "queued"].includes(task.status)) await runAgent(fixing);
  for (let handedBack: string | undefined; ; ) {
    const { target, setback } = await attemptInTurn(store, task, env, options);
    if (!setback) return target.branch;
    const refuse = (advice: string): RemoraError =>
      refusal(task, setback.type, `${describe(setback, target.branch)}\n${advice}`);
    const otherwise =
      setback.type === "conflict" ? `by hand, \`git merge ${task.branch}\`` : "to merge it anyway, add --no-verify";
    if (!fixing)
      throw refuse(`To have its agent mend that, run \`remora tasks merge --fix ${task.id}\`; ${otherwise}.`);
    if (handedBack === `${target.head} ${target.tip}`) throw refuse("Its agent was told, and changed nothing.");
    if (reachedCap(task))
      throw refuse("Its agent has reached a cap. Add a higher --max-iterations, --budget-usd or --timeout.");
    handedBack = `${target.head} ${target.tip}`;
    handBack(store, task, target, setback);
    fixing.onEvent?.({ type: "notice", message: `Back to its agent, since ${describe(setback, target.branch)}` });
    // The repository's lock is free meanwhile, so that other merges need not wait for a model.
    await runAgent(fixing);
  }
}

async function attemptInTurn(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  { into, verify }: MergeOptions,
): Promise<Attempt> {
  const cancel = watchForCancel(store, task.id);
  const run = openRun(store, task, env, verify ?? {}, cancel.signal);
  const onWait = (): void => run.emit({ type: "notice", message: "Waiting for another merge in this repository." });
  try {
    return await store.inTurn("merge", task.repository, { signal: run.signal, onWait }, () =>
      verify ? mergeVerified(run, into) : mergeUnverified(run, into),
    );
  } catch (error) {
    throw run.signal.aborted ? refusal(task, "cancelled", "the merge was cancelled.") : error;
  } finally {
    cancel.stop();
  }
}

async function mergeVerified(run: Run, into: string | undefined): Promise<Attempt> {
  let target = await findTarget(run, into);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    if (await target.git.reaches(target.tip, [target.head])) return { target };
    const candidate = await verifiedCandidate(run, target);
    if (typeof candidate !== "string") return { target, setback: candidate };
    // The user has gone on working, and may have committed or switched branches.
    const checked = target;
    target = await findTarget(run, checked.branch);
    run.signal.throwIfAborted();
    if (target.head === checked.head && target.tip === checked.tip) {
      const output = await fastForward(target.git, candidate);
      if (await target.git.reaches(candidate, [`refs/heads/${target.branch}`])) return { target };
      throw refusal(run.task, "conflict", `it passed, but ${target.git.cwd} cannot take it. Git said:\n${output}`);
    }
    run.emit({ type: "notice", message: `${target.branch} has moved, so the merge starts over.` });
  }
  throw refusal(run.task, "branch_moved", `${target.branch} moved during each of ${MAX_TRIES} tries.`);
}

/** In the checkout itself. Unless that is clean, nothing changes. */
async function mergeUnverified(run: Run, into: string | undefined): Promise<Attempt> {
  const { task } = run;
  const target = await findTarget(run, into);
  const { git, branch, tip } = target;
  // A rehearsal that touches no file. Git before 2.38 lacks it, and finds the conflict below.
  const rehearsal = await git.attempt(["merge-tree", "--write-tree", "--name-only", "--no-messages", "HEAD", tip]);
  const paths = rehearsal.exitCode === 1 ? rehearsal.stdout.split("\n").slice(1).filter(Boolean) : [];
  if (paths.length > 0) return { target, setback: { type: "conflict", paths } };
  const output = await commitMerge(git, tip, [(await git.commitOf(task.branch)) === tip ? task.branch : tip]);
  // Git's exit status is no proof: settings and hooks can make it succeed without a commit.
  if (await git.reaches(tip, [`refs/heads/${branch}`])) return { target };
  throw refusal(task, "conflict", `git said:\n${output}`);
}

function handBack(store: TaskStore, task: TaskRecord, { branch, head }: Target, setback: Setback): void {
  const outputs = setback.type === "checks_failed" ? setback.failures.map(({ output }) => output) : [];
  task.feedback.push(mergeFeedback(branch, describe(setback, branch), outputs));
  task.catch_up = head;
  task.status = "interrupted";
  task.verified = false;
  task.verified_tree = null;
  store.write(task);
}

function describe(setback: Setback, branch: string): string {
  if (setback.type === "conflict") return `it conflicts with ${branch} in ${firstFew(setback.paths)}.`;
  if (setback.type === "broken") return `together with ${branch}, this is broken:\n${listBroken(setback.broken)}`;
  const commands = setback.failures.map(({ command }) => `\`${command}\``);
  return `together with ${branch}, it fails ${firstFew(commands)}.`;
}
