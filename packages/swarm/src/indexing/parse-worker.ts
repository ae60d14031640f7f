// A worker thread's entry point. It answers each list of jobs with their files.
import { constants, getPriority, setPriority } from "node:os";
import { parentPort, workerData } from "node:worker_threads";
import { createParser } from "../discovery/parser.ts";
import { type LoadJob, loadFile } from "./load-file.ts";

// On Linux this is the thread's own priority, so requests and the editor come first. Elsewhere it is the process's.
if (process.platform === "linux") setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const root: string = workerData;
const parser = await createParser({ incremental: false });

parentPort?.on("message", async (jobs: LoadJob[]) => {
  const files: string[] = [];
  // Parsing JSON costs the main thread less than a structured clone does.
  for (const job of jobs) files.push(JSON.stringify(await loadFile(root, job, parser)));
  parentPort?.postMessage(files);
});
