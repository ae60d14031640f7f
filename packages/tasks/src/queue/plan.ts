import type { TaskRecord, TaskStatus } from "../task.ts";

export type Entry = Pick<TaskRecord, "id" | "status" | "awaits" | "created_at"> & {
  /** Whether it can take a place now. One that cannot must not keep that place from a later task. */
  canStart: boolean;
};

export type Turn =
  | { type: "start" }
  /** It is `stuck` when only the user can get a parent going again. */
  | { type: "wait" | "stuck"; reason: string };

const STOPPED: TaskStatus[] = ["failed", "cancelled", "blocked", "exhausted"];

/** What each queued task of one repository does now. The oldest that is ready takes the next free place. */
export function planQueue(entries: Entry[], maxRunning: number | null): Map<string, Turn> {
  const statuses = new Map(entries.map(({ id, status }) => [id, status]));
  const queued = entries.filter(({ status }) => status === "queued");
  const turns = new Map<string, Turn>();
  let running = entries.filter(({ status }) => status === "running").length;
  // A parent is older than its dependents, so its turn is known before theirs.
  for (const { id, awaits, canStart } of queued.sort(
    (a, b) => a.created_at - b.created_at || a.id.localeCompare(b.id),
  )) {
    const waits = awaits.flatMap((parent) => waitFor(parent, statuses.get(parent), turns.get(parent)) ?? []);
    const wait = waits.find(({ type }) => type === "stuck") ?? waits[0];
    if (wait) turns.set(id, wait);
    else if (maxRunning !== null && running >= maxRunning)
      turns.set(id, { type: "wait", reason: `It waits for a place, since tasks.max_running is ${maxRunning}.` });
    else {
      turns.set(id, { type: "start" });
      if (canStart) running++;
    }
  }
  return turns;
}

function waitFor(parent: string, status: TaskStatus | undefined, turn: Turn | undefined): Turn | undefined {
  if (status === "done") return undefined;
  if (status === undefined)
    return { type: "stuck", reason: `It waits for ${parent}, which was removed. Resume it to go on without that.` };
  if (turn?.type === "stuck") return { type: "stuck", reason: `It waits for ${parent}, which is held up itself.` };
  const state = status === "failed" ? "has failed" : `is ${status}`;
  const isStopped = STOPPED.includes(status);
  const advice = isStopped || status === "interrupted" ? " Resume that, and this one follows." : "";
  return { type: isStopped ? "stuck" : "wait", reason: `It waits for ${parent}, which ${state}.${advice}` };
}

/** The order given, except that a task comes after those of its parents that are in the list. */
export function parentsFirst<T extends Pick<TaskRecord, "id" | "after">>(tasks: T[]): T[] {
  const left = new Map(tasks.map((task) => [task.id, task]));
  const take = (id: string): T[] => {
    const task = left.get(id);
    left.delete(id);
    return task ? [...task.after.flatMap(take), task] : [];
  };
  return tasks.flatMap(({ id }) => take(id));
}
