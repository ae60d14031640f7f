import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage } from "@remora/protocol";
import type { BrokenUse } from "@remora/protocol/internal";
import { firstFew } from "../git/first-few.ts";
import { Git } from "../git/git.ts";
import { commitMerge, startMerge } from "../git/merge.ts";
import { breakage } from "../run/breakage.ts";
import { inScratchWorktree, runChecks } from "../run/checks.ts";
import type { CommandResult } from "../run/command.ts";
import { gitWithHooks } from "../run/commit.ts";
import type { Run } from "../run/context.ts";
import { furnish } from "../run/prepare.ts";
import { refusal, type Target } from "./target.ts";

const MERGE_HOOKS = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];

/** What the task's agent could mend. */
export type Setback =
  | { type: "conflict"; paths: string[] }
  | { type: "broken"; broken: BrokenUse[] }
  | { type: "checks_failed"; failures: CommandResult[] };

/** Makes the commit that the target is to advance to, and verifies it. No branch moves, and no checkout changes. */
export async function verifiedCandidate(run: Run, target: Target): Promise<string | Setback> {
  const { head, tip, git } = target;
  const isForward = await mayFastForward(run, target);
  if (isForward && isProven(run, await treeOf(git, tip))) return (await analyse(run, target, tip)) ?? tip;
  return inScratchWorktree(run, isForward ? tip : head, async (scratch) => {
    const hookless = scratch.worktree.git.with(await git.identity()).configured({ "core.hooksPath": "/dev/null" });
    if (!isForward) {
      const paths = await startMerge(hookless, ["--no-ff", tip]);
      if (paths.length > 0) return { type: "conflict", paths };
      await hookless.run(["commit", "--no-gpg-sign", "--message", "Trial merge"]);
    }
    const tree = await treeOf(hookless, "HEAD");
    const setback = (await analyse(run, target, tree)) ?? (await check(scratch, tree));
    if (setback) return setback;
    if (isForward) return tip;
    // The user's hooks and signing key come last, since a hook may need what setup made.
    await hookless.run(["reset", "--quiet", "--hard", "--no-recurse-submodules", head]);
    return finalMerge(scratch, target, tree);
  });
}

/** Only a single commit goes on the branch's own line, since no check has seen the task's earlier ones. */
async function mayFastForward({ task }: Run, { git, branch, head, tip }: Target): Promise<boolean> {
  const setting = await git.ask(["config", "merge.ff"]);
  const flags = (await git.ask(["config", `branch.${branch}.mergeOptions`])) ?? "";
  if (setting === "only" || flags.includes("--ff-only")) {
    if (await git.reaches(head, [tip])) return true;
    const advice = `Rebase it in ${task.worktree}, and merge again.`;
    throw refusal(task, "conflict", `your git settings allow only a fast-forward of ${branch}. ${advice}`);
  }
  return setting !== "false" && !flags.includes("--no-ff") && (await git.run(["rev-parse", `${tip}^@`])) === head;
}

function isProven({ task }: Run, tree: string): boolean {
  return task.checks.length === 0 || tree === task.verified_tree;
}

async function analyse(run: Run, { git, head, tip }: Target, result: string): Promise<Setback | undefined> {
  if (!run.options.analyse) return undefined;
  const { broken, unchecked } = await breakage(run.options.analyse, git, { base: head, tip, result });
  const unseen = unchecked.map(({ path }) => path);
  if (unseen.length > 0) run.emit({ type: "notice", message: `remora check could not read ${firstFew(unseen)}.` });
  return broken.length > 0 ? { type: "broken", broken } : undefined;
}

async function check(scratch: Run, tree: string): Promise<Setback | undefined> {
  const checkout = new Git(scratch.task.root, scratch.env);
  const needsChecks = !isProven(scratch, tree);
  const hooks = await checkout.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  if (!needsChecks && !MERGE_HOOKS.some((name) => existsSync(join(hooks, name)))) return undefined;
  await furnish(scratch, checkout).catch((error) => {
    if (errorCode(error) !== "setup_failed") throw error;
    throw refusal(scratch.task, "setup_failed", `on the result, ${errorMessage(error)}`);
  });
  const failures = needsChecks ? await runChecks(scratch) : [];
  return failures.length > 0 ? { type: "checks_failed", failures } : undefined;
}

async function finalMerge(scratch: Run, { branch, tip }: Target, tree: string): Promise<string> {
  const { task } = scratch;
  const git = await gitWithHooks(scratch);
  const into = branch === "main" || branch === "master" ? "" : ` into ${branch}`;
  const output = await commitMerge(git, tip, ["--no-ff", "-m", `Merge branch '${task.branch}'${into}`, tip]);
  if (!(await git.reaches(tip, ["HEAD"]))) throw refusal(task, "conflict", `git said:\n${output}`);
  if ((await treeOf(git, "HEAD")) !== tree)
    throw refusal(task, "unsettled", "a git hook changed the result after it was checked.");
  return git.run(["rev-parse", "HEAD"]);
}

function treeOf(git: Git, commit: string): Promise<string> {
  return git.run(["rev-parse", `${commit}^{tree}`]);
}
