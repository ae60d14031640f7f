import { setTimeout as sleep } from "node:timers/promises";
import type { TaskStore } from "../store/store.ts";
import type { TaskRecord } from "../task.ts";
import { handedOver } from "./hand-over.ts";
import { planQueue, type Turn } from "./plan.ts";

// The queue is the records whose status is `queued`, so it outlasts every process. A task waits in the process
// that is to run it, which has the environment that it was started with.

const POLL_MS = 500;

interface Waiting {
  maxRunning: number | null;
  signal: AbortSignal;
  onWait(reason: string): void;
}

/** Returns once the task is stored as running, or else still queued, behind a parent that has stopped. */
export async function awaitTurn(store: TaskStore, task: TaskRecord, waiting: Waiting): Promise<void> {
  const { maxRunning, signal, onWait } = waiting;
  const admit = (): void => store.write(Object.assign(task, { status: "running", reason: null }));
  if (task.awaits.length === 0 && maxRunning === null) return admit();
  const turnNow = (): Turn | undefined => {
    const others = store.ofRepository(task.repository).filter(({ id }) => id !== task.id);
    const canStart = (other: TaskRecord): boolean => !isUnattended(store, other);
    return plan(store, [...others, { ...task, status: "queued" }], maxRunning, canStart).get(task.id);
  };
  for (let said: string | undefined; ; await sleep(POLL_MS, undefined, { signal })) {
    let turn = turnNow();
    if (turn?.type === "start") {
      turn = await store.inTurn("queue", task.repository, { signal }, async () => {
        const confirmed = turnNow();
        if (confirmed?.type === "start") admit();
        return confirmed;
      });
    }
    if (!turn || turn.type === "start") return;
    if (turn.reason !== said) {
      said = turn.reason;
      store.write(Object.assign(task, { status: "queued", reason: said }));
      onWait(said);
    }
    if (turn.type === "stuck") return;
  }
}

/** The queued tasks whose parents are done, but whose process is gone. */
export function dueTasks(store: TaskStore, repository: string): TaskRecord[] {
  const tasks = store.ofRepository(repository);
  const turns = plan(store, tasks, null);
  return tasks.filter((task) => turns.get(task.id)?.type === "start" && isUnattended(store, task));
}

/** No process keeps the reason of such a task current, so it is worked out on reading. */
export function withCurrentReason(store: TaskStore, task: TaskRecord): TaskRecord {
  if (!isUnattended(store, task)) return task;
  const turn = plan(store, store.ofRepository(task.repository), null).get(task.id);
  const ready = "It is ready, and starts when you resume it, or when another task starts or ends.";
  return { ...task, reason: turn && turn.type !== "start" ? turn.reason : ready };
}

function isUnattended(store: TaskStore, { id, status }: TaskRecord): boolean {
  return status === "queued" && store.holder(id) === undefined;
}

function plan(
  store: TaskStore,
  tasks: TaskRecord[],
  maxRunning: number | null,
  canStart: (task: TaskRecord) => boolean = () => true,
): Map<string, Turn> {
  const entries = tasks.map((task) => ({
    ...task,
    canStart: canStart(task),
    awaits: task.awaits.filter((parent) => !handedOver(store, task.id, parent)),
  }));
  return planQueue(entries, maxRunning);
}
