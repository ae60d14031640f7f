import { workerData } from "node:worker_threads";
import { openForReading } from "../store/open.ts";
import { Linker, type LinkJob } from "./linker.ts";
import { serveJobs } from "./worker-pool.ts";

const { root, indexPath }: { root: string; indexPath: string } = workerData;
const linker = new Linker(root, openForReading(indexPath));
serveJobs((job: LinkJob) => linker.link(job));
