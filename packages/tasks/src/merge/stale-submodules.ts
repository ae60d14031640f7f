import { Git } from "../git/git.ts";
import type { Task } from "../task.ts";

/** After a merge into `branch`: a warning for each submodule that the task moved and that checkout has not followed. */
export async function staleSubmodules(task: Task, branch: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const folder = await new Git(task.root, env).folderOf(branch);
  if (!folder) return [];
  const git = new Git(folder, env);
  const submodulesIn = async (...revisions: string[]): Promise<string[]> => {
    const diff = await git.ask([
      "diff",
      "--raw",
      "-z",
      "--no-renames",
      "--ignore-submodules=dirty",
      ...revisions,
      "--",
    ]);
    return [...(diff ?? "").matchAll(/:160000 160000 [^\0]+\0([^\0]+)/g)].map(([, path = ""]) => path);
  };
  const moved = await submodulesIn(task.base_commit, `refs/heads/${task.branch}`);
  const stale = moved.length > 0 ? (await submodulesIn("HEAD")).filter((path) => moved.includes(path)) : [];
  return stale.map(
    (path) =>
      `The merge moved the submodule ${path}, but your checkout of it has stayed where it was. ` +
      `Run \`git submodule update\` in ${folder}, or the next \`git commit -a\` will move it back.`,
  );
}
