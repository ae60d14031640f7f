import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { TaskRecord } from "../task.ts";
import { hashOf } from "./by-products.ts";
import { firstFew } from "./first-few.ts";
import type { Git } from "./git.ts";
import { submoduleRepositories } from "./submodules.ts";
import type { Worktree } from "./worktree.ts";

// Remora deletes only what a surviving ref holds. Whatever is about to delete a task's branch or worktree asks here,
// and gets a clause for each thing that would be lost.

export async function atRiskOnBranch(task: TaskRecord, checkout: Git): Promise<string[]> {
  const tip = await checkout.commitOf(`refs/heads/${task.branch}`);
  const count = tip ? await countUnheld(checkout, task, tip) : 0;
  return count > 0 ? [`${task.branch} has ${count} unmerged commit${count === 1 ? "" : "s"}`] : [];
}

export async function atRiskInWorktree(task: TaskRecord, checkout: Git, worktree: Worktree): Promise<string[]> {
  const record = await worktree.gitRecord();
  if (!record || (task.stage === "new" && task.iterations === 0)) return [];
  const losses: string[] = [];
  const note = (what: string, items: string[]): unknown =>
    items.length > 0 && losses.push(`${what} ${firstFew(items)}`);
  note("no branch holds its commit", await offBranchCommits(task, checkout, record));
  const submodules = await submoduleRepositories(worktree.exists ? worktree.git : undefined, record);
  for (const submodule of submodules)
    note(`only ${submodule.cwd} holds the commit`, await unsharedCommits(submodule, checkout));
  if (worktree.exists) {
    note(`${task.worktree} has uncommitted work in`, await worktree.uncommitted());
    note(`${task.worktree} has files that git does not commit:`, await onlyCopies(task, worktree));
  } else if (task.stage !== "new") {
    note(`only the index in ${record.cwd} holds`, await record.paths(["diff", "--cached", "--name-only", "-z"]));
  }
  return losses;
}

async function countUnheld(checkout: Git, task: TaskRecord, tip: string): Promise<number> {
  const list = async (...args: string[]): Promise<string[]> =>
    (await checkout.run(["rev-list", "--ignore-missing", tip, "--not", "--tags", "--remotes", ...args, "--"]))
      .split("\n")
      .filter(Boolean);
  const base = task.base_branch === null ? [] : [`refs/heads/${task.base_branch}`];
  // A task that was started from this one is no home for its commits: it may be the next to go.
  const own = await list(task.base_commit, ...base, "--exclude=remora/*", "--branches");
  const inherited = await list("HEAD", `--exclude=${task.branch}`, "--branches");
  const count = new Set([...own, ...inherited]).size;
  if (count === 0) return 0;
  // After a squash or a rebase the commits differ, but merging them would add nothing.
  for (const target of [...base, "HEAD"]) {
    const merged = await checkout.ask(["merge-tree", "--write-tree", target, tip]);
    if (merged !== undefined && merged === (await checkout.ask(["rev-parse", `${target}^{tree}`]))) return 0;
  }
  return count;
}

async function offBranchCommits(task: TaskRecord, checkout: Git, record: Git): Promise<string[]> {
  const own = await record.run(["for-each-ref", "--format=%(objectname)", "refs/worktree"]);
  const unheld: string[] = [];
  for (const tip of new Set([...(await headsOf(record)), ...own.split("\n").filter(Boolean)])) {
    if (await checkout.reaches(tip, ["--branches"])) continue;
    if ((await countUnheld(checkout, task, tip)) > 0) unheld.push(tip.slice(0, 12));
  }
  return unheld;
}

/** The commits of a submodule's clone that neither its remotes nor the user's own submodules have. */
async function unsharedCommits(submodule: Git, checkout: Git): Promise<string[]> {
  const stashes =
    (await submodule.ask(["log", "--walk-reflogs", "--format=%H", "refs/stash", "--"]))?.split("\n") ?? [];
  const refs = (await submodule.run(["rev-list", "--no-walk", "--all"])).split("\n");
  const tips = new Set([...refs, ...stashes, ...(await headsOf(submodule))]);
  const local = await submodule.run(
    ["rev-list", "--stdin", "--not", "--remotes"],
    [...tips].filter(Boolean).join("\n"),
  );
  let unshared = local.split("\n").filter((commit) => commit && tips.has(commit));
  for (const holder of unshared.length > 0 ? await submoduleRepositories(checkout, checkout) : []) {
    const left: string[] = [];
    for (const commit of unshared) if (!(await holder.reaches(commit, ["--all"]))) left.push(commit);
    unshared = left;
  }
  return unshared.map((commit) => commit.slice(0, 12));
}

/** HEAD, and each detached HEAD that a switch left behind. What was amended or reset away was given up on purpose. */
async function headsOf(git: Git): Promise<string[]> {
  const moves = (await git.ask(["log", "--walk-reflogs", "--format=%gs", "HEAD", "--"])) ?? "";
  const left = [...moves.matchAll(/^checkout: moving from ([0-9a-f]{40,}) to /gm)].map(([, commit = ""]) => commit);
  const heads = await Promise.all(["HEAD", ...new Set(left)].map((head) => git.commitOf(head)));
  return heads.filter((head) => head !== undefined);
}

/** The strays, apart from copies that are as in the checkout, and empty files that no check needs. */
async function onlyCopies(task: TaskRecord, worktree: Worktree): Promise<string[]> {
  const mayNeedEmptyFiles = task.checks.length > 0 && !task.verified;
  const paths: string[] = [];
  for (const { path } of (await worktree.sorted()).strays) {
    const place = join(task.worktree, path);
    const size = lstatSync(place, { throwIfNoEntry: false })?.size;
    if (size === 0 && !mayNeedEmptyFiles) continue;
    const isCopy = size !== undefined && task.copied.some((copy) => `${path}/`.startsWith(`${copy}/`));
    if (!isCopy || (await hashOf(place)) !== (await hashOf(join(task.root, path)))) paths.push(path);
  }
  return paths;
}
