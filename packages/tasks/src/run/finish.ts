import { lstatSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, RemoraError } from "@remora/protocol";
import type { BrokenUse } from "@remora/protocol/internal";
import { hashOf } from "../git/by-products.ts";
import { forkPoint } from "../git/diff.ts";
import { firstFew } from "../git/first-few.ts";
import { Git } from "../git/git.ts";
import { changedFiles, type LooseFile } from "../git/loose-files.ts";
import { shareSubmoduleCommits } from "../git/submodules.ts";
import { breakage, keyOf, listBroken } from "./breakage.ts";
import { unfinishedMerge } from "./catch-up.ts";
import { inFreshWorktree, runChecks } from "./checks.ts";
import { commit, type Refusal } from "./commit.ts";
import type { Run } from "./context.ts";
import { brokenFeedback, failureFeedback } from "./prompt.ts";

/** One round each for a check's rewrite, a hook's first and its second, and one to find that all is at rest. */
const MAX_ROUNDS = 4;

export type Finish =
  | { type: "unfinished"; feedback: string[] }
  | { type: "refused"; refusal: Refusal }
  /** `verifiedTree` is null when there are no checks, or when `caveat` says why they prove nothing. */
  | { type: "committed"; verifiedTree: string | null; caveat: string | null };

/** A stray as the agent left it, before a check could write to it. */
type Stray = LooseFile & { size: number; hash: string };

/** Checks and commits the work. Only this calls a task verified: when the checks passed on the very tree committed. */
export async function finish(run: Run): Promise<Finish> {
  const { task, worktree } = run;
  if ((await worktree.git.currentBranch()) !== task.branch) {
    const advice = "Bring its work to that branch, switch back there, and resume.";
    throw new RemoraError("wrong_branch", `${task.worktree} is no longer on ${task.branch}. ${advice}`);
  }
  const feedback = await unfinishedMerge(run);
  if (feedback.length > 0) return { type: "unfinished", feedback };
  const work = await worktree.snapshot();
  const broken = await brokenIn(run, work);
  const strays = await straysOf(run);
  const setback = (await holdForBroken(run, broken)) ?? (await checkAndCommit(run, work));
  if (setback) return setback;
  await report(run);

  const tree = await worktree.git.run(["rev-parse", "HEAD^{tree}"]);
  const hasChecks = task.checks.length > 0;
  const found = await leftOut(run);
  const deleted = await deletedBesideByProducts(run);
  const isInDoubt = found.length > 0 || deleted.length > 0;
  const needsMore = hasChecks && isInDoubt && !(await passesAlone(run, strays));
  const left = found.length > 0 ? await leftOut(run) : [];
  const kept = `Git does not commit these, so they are only in the worktree: ${firstFew(left)}.`;
  if (needsMore) {
    const stale = `The worktree may still have what was built from the deleted ${firstFew(deleted)}.`;
    const causes = [...(left.length > 0 ? [kept] : []), ...(deleted.length > 0 ? [stale] : [])];
    return {
      type: "committed",
      verifiedTree: null,
      caveat: ["The checks fail on the commit alone.", ...causes].join(" "),
    };
  }
  if (left.length > 0) run.emit({ type: "notice", message: kept });
  if (broken.length > 0)
    return { type: "committed", verifiedTree: null, caveat: `It leaves this broken:\n${listBroken(broken)}` };
  return { type: "committed", verifiedTree: hasChecks ? tree : null, caveat: null };
}

/** A failure of the analyser must not fail the task. The merge asks it again. */
async function brokenIn({ task, worktree: { git }, options, emit }: Run, result: string): Promise<BrokenUse[]> {
  if (!options.analyse) return [];
  try {
    const base = task.catch_up ?? (await forkPoint(git, task));
    return (await breakage(options.analyse, git, { base, tip: "HEAD", result })).broken;
  } catch (error) {
    emit({ type: "notice", message: `remora check failed, and the task goes on: ${errorMessage(error)}` });
    return [];
  }
}

/** A break costs one iteration and no more, since the agent may have meant it. */
async function holdForBroken(run: Run, broken: BrokenUse[]): Promise<Finish | undefined> {
  const { task } = run;
  const news = broken.map(keyOf).filter((key) => !task.told_broken.includes(key));
  if (news.length === 0) return undefined;
  run.emit({ type: "notice", message: `This is broken, so the agent goes on:\n${listBroken(broken)}` });
  const failures = await runChecks(run);
  task.told_broken.push(...new Set(news));
  return { type: "unfinished", feedback: [brokenFeedback(listBroken(broken)), ...failures.map(failureFeedback)] };
}

/** Goes on until HEAD holds a tree that passed. A check or a hook may rewrite files once; further rewrites are undone. */
async function checkAndCommit(run: Run, work: string): Promise<Finish | undefined> {
  const { worktree } = run;
  const headTree = (): Promise<string> => worktree.git.run(["rev-parse", "HEAD^{tree}"]);
  const hasRewritten = { check: false, hook: false };
  let tree = work;
  let passed: string | undefined;
  let amend = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    if (tree !== passed) {
      const failures = await runChecks(run);
      if (failures.length > 0) return { type: "unfinished", feedback: failures.map(failureFeedback) };
      const after = await worktree.snapshot();
      if (after !== tree && !hasRewritten.check) {
        run.emit({ type: "notice", message: "A check changed files, so the checks run again." });
        hasRewritten.check = true;
        tree = after;
        continue;
      }
      if (after !== tree) await worktree.restore(tree);
      passed = tree;
    }
    if (tree === (await headTree()) && !(await worktree.git.commitOf("MERGE_HEAD"))) {
      if (!amend) run.emit({ type: "notice", message: "There was nothing new to commit." });
      return void (await worktree.stage());
    }
    const refusal = await commit(run, { amend });
    if (!refusal && hasRewritten.hook) await worktree.restore(await headTree());
    tree = await worktree.snapshot();
    if (refusal && (tree === passed || hasRewritten.hook)) return { type: "refused", refusal };
    amend ||= !refusal;
    if (tree === passed && tree === (await headTree())) return undefined;
    run.emit({ type: "notice", message: "A git hook changed files, so the checks run again." });
    hasRewritten.hook = true;
  }
  throw new RemoraError("unsettled", "The checks or git hooks change files at every run, so no commit was verified.");
}

async function report(run: Run): Promise<void> {
  const { task, worktree, emit } = run;
  const made = (await worktree.sorted()).byProducts.filter(({ isAddable }) => isAddable).map(({ path }) => path);
  if (made.length > 0)
    emit({
      type: "notice",
      message: `Copied, or made by setup or a check, so left out of the commit: ${firstFew(made)}.`,
    });
  const { shared } = await shareSubmoduleCommits(worktree.git, new Git(task.root, run.env), task.branch);
  for (const { path, branch } of shared)
    emit({
      type: "notice",
      message: `The commit in ${path} is on its branch ${branch} in your checkout. Push it too, and run \`git submodule update\` after the merge.`,
    });
}

async function leftOut({ worktree }: Run): Promise<string[]> {
  const { added, strays } = await worktree.sorted();
  return [...(await changedFiles(worktree.git)), ...[...added, ...strays].map(({ path }) => path)];
}

/** Build tools remake the output of a changed source, but leave that of a deleted one, where a check can still find it. */
async function deletedBesideByProducts({ task, worktree }: Run): Promise<string[]> {
  const diff = ["diff-tree", "-r", "--name-only", "-z", "--diff-filter=D", task.base_commit, "HEAD"];
  const deleted = await worktree.git.paths(diff);
  return deleted.length > 0 && (await worktree.sorted()).byProducts.length > 0 ? deleted : [];
}

async function straysOf({ task, worktree }: Run): Promise<Stray[]> {
  const strays: Stray[] = [];
  for (const file of task.checks.length > 0 ? (await worktree.sorted()).strays : []) {
    const place = join(task.worktree, file.path);
    const size = lstatSync(place, { throwIfNoEntry: false })?.size;
    if (size !== undefined) strays.push({ ...file, size, hash: await hashOf(place) });
  }
  return strays;
}

/**
 * Whether the checks pass without the files that the commit lacks. An agent that runs a build leaves such files too, so
 * this also finds the by-products among them: those that are made again, either alike or over the agent's own.
 */
async function passesAlone(run: Run, strays: Stray[]): Promise<boolean> {
  const { task, worktree } = run;
  run.emit({
    type: "notice",
    message: "The worktree has files that the commit lacks, so the commit is checked alone.",
  });
  try {
    return await inFreshWorktree(run, await worktree.git.run(["rev-parse", "HEAD"]), async (fresh) => {
      if ((await runChecks(fresh)).length > 0) return false;
      const made = new Set((await fresh.worktree.sorted()).byProducts.map(({ path }) => path));
      const byProducts: Stray[] = [];
      for (const stray of strays.filter(({ path }) => made.has(path))) {
        const place = join(task.worktree, stray.path);
        const isAlike = (await hashOf(place)) === (await hashOf(join(fresh.task.worktree, stray.path)));
        if (isAlike || (await hashOf(place, stray.size)) !== stray.hash) byProducts.push(stray);
      }
      await worktree.addByProducts(byProducts);
      return true;
    });
  } catch (error) {
    run.signal.throwIfAborted();
    run.emit({ type: "notice", message: errorMessage(error) });
    return false;
  }
}
