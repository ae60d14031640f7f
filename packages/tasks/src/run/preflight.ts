import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import type { Git } from "../git/git.ts";
import { runCommand } from "./command.ts";
import type { Run } from "./context.ts";
import { type Lacking, whyCannotStart } from "./diagnose.ts";

/** Tries each check before any work, and throws if the worktree is why one fails. */
export async function preflight(run: Run, checkout: Git, submodules: string[]): Promise<void> {
  for (const check of run.task.checks) {
    const result = await runCommand(run, "preflight", check);
    const why =
      result.exitCode === 0 ? undefined : whyCannotStart(result, { ...(await lacking(run, checkout)), submodules });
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
