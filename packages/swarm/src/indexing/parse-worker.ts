import { workerData } from "node:worker_threads";
import { openParser } from "../files/open-parser.ts";
import { languagesWith } from "../files/own-languages.ts";
import { answerText, type TextJob } from "./background-parser.ts";
import { type LoadJob, loadFile, type ParseSetting } from "./load-file.ts";
import { serveJobs } from "./worker-pool.ts";

const { root, own }: ParseSetting = workerData;
const parser = await openParser({ bulk: true, languages: languagesWith(own) });
serveJobs((job: LoadJob | TextJob) => ("text" in job ? answerText(job, parser) : loadFile(root, job, parser)));
