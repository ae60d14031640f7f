import { EventEmitter, on } from "node:events";
import { constants, getPriority, setPriority } from "node:os";
import { parentPort, Worker } from "node:worker_threads";
import { systemTraits } from "@remora/protocol/internal";
import { assetPath } from "../assets.ts";

const JOBS_PER_MESSAGE = 4;
/** A worker has work queued while the main thread stores its last answers, and no more, which bounds memory. */
const MESSAGES_AHEAD = 6;

export interface Pool {
  /** An asset that calls `serveJobs`. */
  script: string;
  workerData: unknown;
  size: number;
  /** Lets a worker finish what it has queued. Terminating one that is inside a native module can abort the process. */
  endsGently?: boolean;
  signal: AbortSignal;
}

/** Gives each job's answer, in no fixed order. The threads end with the work, so an idle host holds none of their memory. */
export async function* inWorkers<Job, Answer>(pool: Pool, jobs: Job[]): AsyncGenerator<Answer> {
  const { script, workerData, size, endsGently, signal } = pool;
  const hub = new EventEmitter().on("error", () => {});
  const messages = on(hub, "message", { signal });
  const workers = Array.from({ length: size }, () => new Worker(assetPath(script), { workerData, execArgv: [] }));
  const exits = workers.map((worker) => {
    worker.on("message", (answers) => hub.emit("message", worker, answers));
    worker.on("error", (error) => hub.emit("error", error));
    return new Promise((resolve) => worker.on("exit", resolve));
  });
  let [next, owed] = [0, 0];
  function feed(worker: Worker): void {
    if (next >= jobs.length) return;
    worker.postMessage(jobs.slice(next, next + JOBS_PER_MESSAGE));
    next += JOBS_PER_MESSAGE;
    owed++;
  }

  try {
    for (let round = 0; round < MESSAGES_AHEAD; round++) workers.forEach(feed);
    for (; owed > 0; owed--) {
      const [worker, answers]: [Worker, Answer[]] = (await messages.next()).value;
      feed(worker);
      yield* answers;
    }
  } finally {
    await messages.return?.();
    for (const worker of workers) endsGently ? worker.postMessage(null) : void worker.terminate();
    await Promise.all(exits);
  }
}

/** The worker's side of `inWorkers`. */
export function serveJobs<Job>(answer: (job: Job) => unknown): void {
  // Requests and the editor come first.
  if (systemTraits().hasThreadPriority) setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  parentPort?.on("message", async (jobs: Job[] | null) => {
    if (!jobs) return parentPort?.close();
    const answers = [];
    for (const job of jobs) answers.push(await answer(job));
    parentPort?.postMessage(answers);
  });
}
