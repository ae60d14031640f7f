import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../task.ts";

/**
 * The first of the worktree's files under `settings` that is not as in the checkout. The user trusted the checkout's, and
 * another base or the agent itself may have changed these. Claude Code could take them from the checkout instead,
 * but would then run their hooks there too.
 */
export function unvettedSettings({ root, worktree }: Task, settings: string[]): string | undefined {
  return settings
    .flatMap((path) => pathsUnder(worktree, path, new Set()))
    .find((path) => {
      const own = contentOf(join(worktree, path));
      return own !== undefined && own !== contentOf(join(root, path));
    });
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
