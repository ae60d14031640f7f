import { existsSync, readFileSync, rmSync } from "node:fs";
import { RemoraError } from "@remora/protocol";
import { firstFew } from "../git/first-few.ts";
import { Git } from "../git/git.ts";
import { writeWhole } from "../store/files.ts";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";

/**
 * Before a task is removed, it leaves its last commit to each dependent that has yet to start.
 * That is a file beside the dependent's record, whose lock a waiting process holds.
 */
export async function handOver(
  store: TaskStore,
  parent: TaskRecord,
  env: NodeJS.ProcessEnv,
  force: boolean,
): Promise<void> {
  const dependents = store.ofRepository(parent.repository).filter(({ awaits }) => awaits.includes(parent.id));
  // A removal that was refused may have left a commit, which `force` now throws away.
  if (force) for (const { id } of dependents) rmSync(store.path(id, `after-${parent.id}`), { force: true });
  if (force || dependents.length === 0) return;
  if (parent.status !== "done") {
    const ids = firstFew(dependents.map(({ id }) => id));
    const advice = `To remove it anyway, run \`remora tasks clean --force ${parent.id}\`.`;
    throw new RemoraError("has_dependents", `${parent.id} stays, because it is awaited by ${ids}. ${advice}`);
  }
  const tip = await new Git(parent.root, env).commitOf(`refs/heads/${parent.branch}`);
  if (tip) for (const { id } of dependents) writeWhole(store.path(id, `after-${parent.id}`), tip);
}

/** The last commit of a parent that was done, and has been removed. */
export function handedOver(store: TaskStore, id: string, parent: string): string | undefined {
  const path = store.path(id, `after-${parent}`);
  return existsSync(path) && !store.has(parent) ? readFileSync(path, "utf8") : undefined;
}
