import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import type { Driver } from "../drivers/driver.ts";
import type { Run } from "./context.ts";

/**
 * Whether the agent may read its settings from the worktree. The user trusted the checkout's, and another base or the
 * agent itself may have changed these. An agent could take them from the checkout instead, but would then run their
 * hooks there too. This throws for an agent that would read them against the answer.
 */
export function usesProjectSettings({ task, options, emit }: Run, driver: Driver): boolean {
  const { title, projectSettings, canIgnoreProjectSettings } = driver;
  if (!options.trusted && canIgnoreProjectSettings) return false;
  const unvetted = projectSettings
    .flatMap((path) => pathsUnder(task.worktree, path, new Set()))
    .find((path) => {
      const own = contentOf(join(task.worktree, path));
      return own !== undefined && !(options.trusted && own === contentOf(join(task.root, path)));
    });
  if (unvetted === undefined) return options.trusted === true;
  const problem = `${unvetted} is not ${options.trusted ? "as you trusted it" : "trusted"}`;
  if (canIgnoreProjectSettings) {
    emit({ type: "notice", message: `${problem}, so the project's ${title} settings are off.` });
    return false;
  }
  const advice = `Read it in ${task.worktree}. Once your checkout has the same, run \`remora trust\` and resume.`;
  throw new RemoraError("untrusted_settings", `${problem}, and ${title} cannot be told to ignore it. ${advice}`);
}

/** Links are followed, but into each folder only once. */
function pathsUnder(top: string, path: string, seen: Set<string>): string[] {
  const place = join(top, path);
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory()) return [path];
  if (seen.has(realpathSync(place))) return [];
  seen.add(realpathSync(place));
  return readdirSync(place).flatMap((name) => pathsUnder(top, join(path, name), seen));
}

function contentOf(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "latin1") : undefined;
}
