import { RemoraError } from "@remora/protocol";
import type { TaskRecord } from "../task.ts";
import type { Git } from "./git.ts";
import { shareSubmoduleCommits, submoduleRepositories } from "./submodules.ts";
import type { Worktree } from "./worktree.ts";

/** These outrank the branch's `mergeOptions`, and keep git off uncommitted work. */
const FLAGS = ["--no-squash", "--no-edit", "--no-autostash", "--no-overwrite-ignore"];

/** Merges up to the commit, and returns the paths that conflict. */
export async function startMerge(git: Git, args: string[]): Promise<string[]> {
  const { exitCode, output } = await mergeToTheEnd(git, ["--no-commit", "--no-verify-signatures", ...args]);
  if (exitCode === 0) return [];
  if (!(await git.commitOf("MERGE_HEAD")))
    throw new RemoraError("git_failed", `git merge failed in ${git.cwd}: ${output}`);
  const conflicts = await git.paths(["diff", "--name-only", "--diff-filter=U", "-z"]);
  return conflicts.length > 0 ? conflicts : [output];
}

/** Merges `tip` with the user's hooks, and returns what git said. A merge that stops before its commit is taken back. */
export async function commitMerge(git: Git, tip: string, args: string[]): Promise<string> {
  const attempt = async (...message: string[]): Promise<{ output: string; wasStopped: boolean }> => {
    const { output } = await merge(git, ["--commit", ...args, ...message]);
    const wasStopped = (await git.commitOf("MERGE_HEAD")) !== undefined;
    if (wasStopped) await git.run(["merge", "--abort"]);
    return { output, wasStopped };
  };
  const { output, wasStopped } = await attempt();
  // A commit-msg hook that refuses git's own words has passed those of the task's commit.
  if (wasStopped)
    await attempt("--no-message", "-m", await git.run(["log", "-1", "--no-show-signature", "--format=%s", tip]));
  return output;
}

/** Moves a checkout's branch and files to `commit`, unless uncommitted work is in the way. Returns what git said. */
export async function fastForward(git: Git, commit: string): Promise<string> {
  return (await mergeToTheEnd(git, ["--ff-only", commit])).output;
}

/** Killed halfway, git would leave the folder half changed and locked. So it outlives us, and is quiet. */
function mergeToTheEnd(git: Git, args: string[]): ReturnType<typeof merge> {
  return merge(git, ["--quiet", ...args], { detached: true });
}

async function merge(
  git: Git,
  args: string[],
  { detached = false } = {},
): Promise<{ exitCode: number; output: string }> {
  const { exitCode, stdout, stderr } = await git.attempt(["merge", ...FLAGS, ...args], "", { detached });
  return { exitCode, output: [stderr, stdout].join("\n").trim() };
}

/** The submodules that the merge would point at a commit which neither `git`'s checkout nor a remote can get. */
export async function strandedSubmodules(
  task: TaskRecord,
  worktree: Worktree,
  git: Git,
  tip: string,
): Promise<string[]> {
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
