import { on } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { assetPath } from "../assets.ts";
import { Gate } from "../gate.ts";
import type { LoadedFile, LoadJob } from "./load-file.ts";

const MAX_WORKERS = 6;
const FILES_PER_WORKER = 40;
const FILES_PER_MESSAGE = 4;
/** A worker has work queued while the main thread stores its last results, and no more, which bounds memory. */
const MESSAGES_AHEAD = 4;

/** Loads files in worker threads, which end with the work so that an idle host holds none of their memory. */
export async function loadInWorkers(
  root: string,
  jobs: LoadJob[],
  signal: AbortSignal,
  store: (file: LoadedFile) => Promise<void>,
): Promise<void> {
  // One file at a time, however many workers there are, so that a request never waits behind more.
  const storing = new Gate();
  let next = 0;
  async function drive(worker: Worker): Promise<void> {
    const answers = on(worker, "message", { signal });
    let owed = 0;
    const feed = (): void => {
      for (; owed < MESSAGES_AHEAD && next < jobs.length; owed++, next += FILES_PER_MESSAGE) {
        worker.postMessage(jobs.slice(next, next + FILES_PER_MESSAGE));
      }
    };
    try {
      for (feed(); owed > 0; ) {
        const { value } = await answers.next();
        owed--;
        feed();
        for (const json of value[0]) await storing.run(() => store(JSON.parse(json)));
      }
    } finally {
      await answers.return?.();
    }
  }

  const count = Math.min(availableParallelism(), MAX_WORKERS, Math.ceil(jobs.length / FILES_PER_WORKER));
  const script = assetPath("parse-worker.js");
  const workers = Array.from({ length: count }, () => new Worker(script, { workerData: root, execArgv: [] }));
  try {
    await Promise.all(workers.map(drive));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
