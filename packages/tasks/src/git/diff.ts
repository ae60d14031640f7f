import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";
import { Git } from "./git.ts";
import { Worktree } from "./worktree.ts";

/** All of a task's work against its base, whether committed or not, as a patch or a summary. */
export async function diffTask(
  store: TaskStore,
  task: TaskRecord,
  env: NodeJS.ProcessEnv,
  stat: boolean,
): Promise<Buffer> {
  const worktree = new Worktree(task, env, store);
  const git = worktree.exists ? worktree.git : new Git(task.root, env);
  const work = worktree.exists ? await worktree.snapshot() : `refs/heads/${task.branch}`;
  const format = stat
    ? ["--stat"]
    : ["--binary", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];
  return git.bytes([
    "-c",
    "core.quotePath=false",
    "diff",
    "--no-color",
    ...format,
    await forkPoint(git, task),
    work,
    "--",
  ]);
}

/** The base, or a later commit of its branch that has since been merged into the task. */
export async function forkPoint(git: Git, { base_commit, base_branch, branch, catch_up }: TaskRecord): Promise<string> {
  if (catch_up !== null && (await git.commitOf("MERGE_HEAD")) === catch_up) return catch_up;
  if (base_branch === null) return base_commit;
  const shared = await git.ask(["merge-base", `refs/heads/${branch}`, `refs/heads/${base_branch}`]);
  if (!shared || shared === base_commit) return base_commit;
  const ownLine = await git.run(["rev-list", "--first-parent", `${base_commit}..refs/heads/${branch}`]);
  const isLater = (await git.ask(["merge-base", "--is-ancestor", base_commit, shared])) !== undefined;
  return isLater && !ownLine.includes(shared) ? shared : base_commit;
}
