import { existsSync, readFileSync, rmSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { Git } from "../git/git.ts";
import { type CommandResult, runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { copyHooks } from "./copy.ts";
import { commitMessage } from "./prompt.ts";

const COMMIT = "git commit --quiet --cleanup=whitespace --file=-";
/** Signs as `git commit` would, but runs no hook and moves no branch. */
const TRY_SIGNING = "git commit-tree -S -m trial 'HEAD^{tree}'";

/** The agent can mend what a hook objects to, in the files or in the message, but not a signing key. */
export interface Refusal extends CommandResult {
  cause: "files" | "message" | "signing";
}

/** Commits the work with the repository's own hooks, and returns the refusal if there is one. */
export async function commit(run: Run, { amend }: { amend: boolean }): Promise<Refusal | undefined> {
  const { task, worktree } = run;
  const checkout = new Git(task.root, run.env);
  const trace = run.store.path(task.id, "commit-trace");
  await worktree.stage();
  const git = await gitWithHooks(run);
  const { env } = git;
  try {
    const result = await worktree.recordingByProducts(async () => {
      await copyHooks(run, checkout);
      return runCommand(run, "commit", amend ? `${COMMIT} --amend --allow-empty` : COMMIT, {
        input: commitMessage(task),
        env: { ...env, GIT_TRACE2_EVENT: trace },
      });
    });
    if (result.exitCode === 0) return undefined;
    const signs = (await git.ask(["config", "--type=bool", "commit.gpgSign"])) === "true";
    const trial = signs ? await runCommand(run, "commit", TRY_SIGNING, { env }) : undefined;
    if (trial && trial.exitCode !== 0) return { ...trial, cause: "signing" };
    // Git does not say which hook refused, but its trace shows how far it came.
    const reachedMessage = existsSync(trace) && readFileSync(trace, "utf8").includes('"hook_name":"commit-msg"');
    return { ...result, cause: reachedMessage ? "message" : "files" };
  } finally {
    rmSync(trace, { force: true });
  }
}

/** Git in the worktree, able to commit, and with the hooks that the checkout has. */
export async function gitWithHooks(run: Run): Promise<Git> {
  const { task } = run;
  const checkout = new Git(task.root, run.env);
  // Git would look for a relative folder of hooks from the worktree, where only one inside the project can be.
  const hooks = (await checkout.ask(["config", "--type=path", "core.hooksPath"])) ?? "";
  const isOutside = !isAbsolute(hooks) && /^(\.\/)?\.(\.|git)\//.test(hooks);
  const git = new Git(task.worktree, run.env).configured(
    isOutside ? { "core.hooksPath": resolve(task.root, hooks) } : {},
  );
  return git.with(await git.identity());
}
