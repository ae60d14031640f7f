import { workerData } from "node:worker_threads";
import { openParser } from "../files/open-parser.ts";
import { type LoadJob, loadFile } from "./load-file.ts";
import { serveJobs } from "./worker-pool.ts";

const root: string = workerData;
const parser = await openParser({ bulk: true });
serveJobs((job: LoadJob) => loadFile(root, job, parser));
