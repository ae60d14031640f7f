import { constants, existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { cp } from "node:fs/promises";
import { isAbsolute, join, normalize } from "node:path";
import { RemoraError } from "@remora/protocol";
import { Git } from "../git/git.ts";
import { runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { type Lacking, whyCannotStart } from "./diagnose.ts";

/** Makes the worktree usable, and stops the task before it costs anything if a check cannot even start there. */
export async function prepare(run: Run): Promise<void> {
  const { task, worktree } = run;
  const checkout = new Git(task.root, run.env);
  if (!worktree.exists) {
    task.stage = "new";
    run.save();
    await worktree.create();
    task.stage = "checked_out";
    run.save();
    if (task.iterations === 0) await warnOfUncommitted(run, checkout);
  }
  if (task.stage === "ready") return;
  for (const pattern of run.config.copy) await copy(run, checkout, pattern);
  await worktree.recordingByProducts(async () => {
    for (const command of run.config.setup) {
      const { exitCode } = await runCommand(run, "setup", command);
      if (exitCode !== 0)
        throw new RemoraError("setup_failed", `\`${command}\` failed. Mend tasks.setup in remora.yaml, and resume.`);
    }
    if (task.preflight) await preflight(run, checkout);
  });
  task.stage = "ready";
  run.save();
}

async function warnOfUncommitted(run: Run, checkout: Git): Promise<void> {
  if ((await checkout.commitOf("HEAD")) !== run.task.base_commit) return;
  if (await checkout.ask(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])) {
    run.emit({ type: "notice", message: "The task starts from your last commit, without your uncommitted changes." });
  }
}

async function copy(run: Run, checkout: Git, pattern: string): Promise<void> {
  const { root, worktree } = run.task;
  const path = normalize(pattern).replace(/(.)\/$/, "$1");
  if (isAbsolute(path) || /^(\.|\.\.|\.git)(\/|$)/.test(path)) {
    throw new RemoraError("invalid_config", `tasks.copy: "${pattern}" must name something inside the project.`);
  }
  const matches = await matchesOf(checkout, path);
  if (matches.length === 0)
    run.emit({ type: "notice", message: `tasks.copy: nothing untracked in ${root} matches "${pattern}".` });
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

async function preflight(run: Run, checkout: Git): Promise<void> {
  for (const check of run.task.checks) {
    const result = await runCommand(run, "preflight", check);
    const why = result.exitCode === 0 ? undefined : whyCannotStart(result, await lacking(run, checkout));
    if (!why) continue;
    const advice = "Then resume the task, or resume it with --no-preflight if the task itself is to mend this.";
    throw new RemoraError(
      "check_cannot_start",
      `The check \`${check}\` cannot start in a fresh worktree: ${why} ${advice}`,
    );
  }
}

async function lacking({ task }: Run, checkout: Git): Promise<Lacking> {
  const untracked = await checkout.paths(["ls-files", "--others", "--directory", "-z"]);
  const paths = untracked.filter((path) => !existsSync(join(task.worktree, path)));
  const variables = paths
    .filter((path) => /(^|\/)\.env[^/]*$/.test(path))
    .flatMap((file) =>
      [...readSmall(join(task.root, file)).matchAll(/^\s*(?:export\s+)?([A-Z]\w{3,})\s*=/gm)].map(([, name = ""]) => ({
        name,
        file,
      })),
    );
  const manifest = existsSync(join(task.worktree, "node_modules"))
    ? ""
    : readSmall(join(task.worktree, "package.json"));
  return { paths, variables, uninstalledManifest: manifest };
}

function readSmall(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < 1_000_000 ? readFileSync(path, "utf8") : "";
}
