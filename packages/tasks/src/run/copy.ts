import { constants, existsSync, lstatSync } from "node:fs";
import { cp } from "node:fs/promises";
import { isAbsolute, join, normalize } from "node:path";
import { RemoraError } from "@remora/protocol";
import type { Git } from "../git/git.ts";
import type { Run } from "./context.ts";

/** Brings one entry of `tasks.copy` from the checkout. */
export async function copyIntoWorktree(run: Run, checkout: Git, pattern: string): Promise<void> {
  const path = normalize(pattern).replace(/(.)\/$/, "$1");
  if (!isInProject(path)) {
    throw new RemoraError("invalid_config", `tasks.copy: "${pattern}" must name something inside the project.`);
  }
  const matches = await matchesOf(checkout, path);
  if (matches.length === 0)
    run.emit({ type: "notice", message: `tasks.copy: nothing untracked in ${checkout.cwd} matches "${pattern}".` });
  await copy(run, matches);
}

/** Brings the untracked part of `core.hooksPath`, such as Husky's `.husky/_`. Without it git runs no hook, and says nothing. */
export async function copyHooks(run: Run, checkout: Git): Promise<void> {
  const path = normalize((await checkout.ask(["config", "--type=path", "core.hooksPath"])) ?? ".");
  if (!isInProject(path)) return;
  const untracked = await checkout.paths(["ls-files", "--others", "-z", "--", `:(literal)${path}`]);
  await copy(
    run,
    untracked.filter((file) => !existsSync(join(run.task.worktree, file))),
  );
}

function isInProject(path: string): boolean {
  return !isAbsolute(path) && !/^(\.|\.\.|\.git)(\/|$)/.test(path);
}

async function copy(run: Run, matches: string[]): Promise<void> {
  const { root, worktree } = run.task;
  // Noted first, so that no crash leaves a copied secret looking like work.
  run.task.copied = [...new Set([...run.task.copied, ...matches])];
  run.save();
  for (const match of matches) {
    // A link is followed at the top, where a relative one would dangle. Links inside, as in node_modules, stay as they are.
    const from = join(root, match);
    run.signal.throwIfAborted();
    const dereference = lstatSync(from).isSymbolicLink() && existsSync(from);
    const links = dereference ? { dereference } : { verbatimSymlinks: true };
    const filter = (_: string, to: string): boolean => lstatSync(to, { throwIfNoEntry: false })?.isDirectory() ?? true;
    await cp(from, join(worktree, match), { recursive: true, mode: constants.COPYFILE_FICLONE, filter, ...links });
  }
}

/** Of a folder that git partly tracks, only the rest: the agent's new files there must still count as work. */
async function matchesOf(checkout: Git, path: string): Promise<string[]> {
  const isLiteral = existsSync(join(checkout.cwd, path));
  const pathspec = `:(${isLiteral ? "literal" : "glob"})${path}`;
  if (isLiteral && !(await checkout.ask(["ls-files", "--", pathspec]))) return [path];
  return checkout.paths(["ls-files", "--others", "-z", "--", pathspec]);
}
