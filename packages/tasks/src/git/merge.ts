import { RemoraError } from "@remora/protocol";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";
import { firstFew } from "./first-few.ts";
import { Git } from "./git.ts";
import { shareSubmoduleCommits, submoduleRepositories } from "./submodules.ts";
import { Worktree } from "./worktree.ts";

/** Merges a done task into a branch that is checked out, and returns its name. Unless that is clean, nothing changes. */
export async function mergeTask(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  into: string | undefined,
): Promise<string> {
  const refuse = (code: string, why: string): RemoraError =>
    new RemoraError(code, `Nothing was merged, and ${task.branch} stays: ${why}`);
  if (task.status !== "done") {
    const advice = `To take its work as it is, run \`remora tasks diff ${task.id} | git apply\`.`;
    throw refuse("task_not_done", `the task is ${task.status}, not done. ${advice}`);
  }
  const worktree = new Worktree(task, env, store);
  const loose = worktree.exists ? await worktree.uncommitted() : [];
  if (loose.length > 0) throw refuse("uncommitted", `${task.worktree} has uncommitted changes to ${firstFew(loose)}.`);

  const checkout = new Git(task.root, env);
  const target = into ?? task.base_branch ?? (await checkout.currentBranch());
  if (!target) throw refuse("no_target", "no branch is checked out. Name one with --into.");
  const folder = await checkout.folderOf(target);
  const tip = await checkout.commitOf(`refs/heads/${task.branch}`);
  if (!tip) throw new RemoraError("no_such_branch", `Nothing was merged, because the branch ${task.branch} is gone.`);
  if (target === task.branch) throw refuse("no_target", "it cannot go into itself. Name another branch with --into.");
  if (!(await checkout.commitOf(`refs/heads/${target}`)))
    throw refuse("no_target", `there is no branch ${target}. Name another with --into.`);
  if (!folder) throw refuse("no_target", `${target} is not checked out. Switch to it, or name another with --into.`);
  const git = new Git(folder, env).with(await checkout.identity());
  if (await git.commitOf("MERGE_HEAD")) throw refuse("merge_in_progress", `finish the merge in ${folder} first.`);

  // A rehearsal that touches no file. Git before 2.38 lacks it, and finds the conflict below.
  const rehearsal = await git.attempt(["merge-tree", "--write-tree", "--name-only", "--no-messages", "HEAD", tip]);
  const conflicts = rehearsal.exitCode === 1 ? rehearsal.stdout.split("\n").slice(1).filter(Boolean) : [];
  if (conflicts.length > 0) {
    const advice = `To resolve that by hand, run \`git merge ${task.branch}\`.`;
    throw refuse("conflict", `it conflicts with ${target} in ${firstFew(conflicts)}. ${advice}`);
  }
  const stranded = await strandedSubmodules(task, worktree, git, tip);
  if (stranded.length > 0) {
    const advice = "Push that commit, or check the submodule out here, and merge again.";
    throw refuse(
      "submodule",
      `${target} would point at a commit of ${firstFew(stranded)} that ${folder} lacks. ${advice}`,
    );
  }
  // A commit-msg hook that refuses git's own words has passed those of the task's commit.
  const subject = await git.run(["log", "-1", "--no-show-signature", "--format=%s", tip]);
  const name = (await git.commitOf(task.branch)) === tip ? task.branch : tip;
  const first = await tryMerge(git, [name]);
  if (first.wasStopped) await tryMerge(git, ["-m", subject, name]);
  // Git's exit status is no proof: settings and hooks can make it succeed without a commit.
  if (await git.reaches(tip, [`refs/heads/${target}`])) return target;
  throw refuse("conflict", `git said:\n${first.output}`);
}

/** A merge that stops before its commit is taken back. The flags outrank the branch's `mergeOptions`. */
async function tryMerge(git: Git, args: string[]): Promise<{ output: string; wasStopped: boolean }> {
  const flags = ["--no-squash", "--commit", "--no-edit", "--no-autostash", "--no-overwrite-ignore"];
  const { stdout, stderr } = await git.attempt(["merge", ...flags, ...args]);
  const wasStopped = (await git.commitOf("MERGE_HEAD")) !== undefined;
  if (wasStopped) await git.run(["merge", "--abort"]);
  return { output: [stderr, stdout].join("\n").trim(), wasStopped };
}

/** The submodules that the merge would point at a commit which neither `git`'s checkout nor a remote can get. */
async function strandedSubmodules(task: TaskRecord, worktree: Worktree, git: Git, tip: string): Promise<string[]> {
  const diff = await git.ask([
    "diff",
    "--raw",
    "-z",
    "--no-abbrev",
    "--no-renames",
    "--ignore-submodules=none",
    `HEAD...${tip}`,
  ]);
  const moved = [...(diff ?? "").matchAll(/:\d+ 160000 \w+ (\w+) \w\0([^\0]+)/g)];
  if (moved.length === 0) return [];
  const folder = worktree.exists ? worktree.git : undefined;
  const stranded = new Set(folder && (await shareSubmoduleCommits(folder, git, task.branch)).stranded);
  const users = await submoduleRepositories(git, git);
  const clones = await submoduleRepositories(folder, await worktree.gitRecord());
  for (const [, commit = "", path = ""] of moved) {
    const answers = await Promise.all([
      ...users.map((submodule) => submodule.reaches(commit, ["--all"])),
      ...clones.map((submodule) => submodule.reaches(commit, ["--remotes"])),
    ]);
    if (!answers.includes(true)) stranded.add(path);
  }
  return [...stranded];
}
