import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { errorMessage, RemoraError } from "@remora/protocol";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import { assetPath } from "../assets.ts";
import { Gate } from "../gate.ts";
import type { ParseSetting } from "./load-file.ts";

/** The thread stays this long for the next edit, and then gives its memory back. */
const IDLE_MS = 10_000;

export interface TextJob {
  path: string;
  text: string;
}

/** `json` is a `ParsedFile`. `code` is set for a `RemoraError`. */
type TextAnswer = { json: string } | { message: string; code: string | undefined };

/** Parses on another thread, so that a very long text keeps no request waiting. */
export function createBackgroundParser(setting: ParseSetting, closing: AbortSignal): SourceParser {
  const oneAtATime = new Gate();
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  function end(): void {
    clearTimeout(idle);
    void worker?.terminate();
    worker = undefined;
  }
  closing.addEventListener("abort", end);

  async function ask(job: TextJob): Promise<TextAnswer> {
    clearTimeout(idle);
    worker ??= new Worker(assetPath("parse-worker.js"), { workerData: setting, execArgv: [] }).on("error", end);
    worker.postMessage([job]);
    const [[answer]] = await once(worker, "message", { signal: closing });
    idle = setTimeout(end, IDLE_MS);
    return answer;
  }

  return {
    async parse(path, text): Promise<ParsedFile> {
      const answer = await oneAtATime.run(() => ask({ path, text }), closing);
      if ("json" in answer) return JSON.parse(answer.json);
      throw answer.code ? new RemoraError(answer.code, answer.message) : new Error(answer.message);
    },
  };
}

/** The worker's side. */
export async function answerText({ path, text }: TextJob, parser: SourceParser): Promise<TextAnswer> {
  try {
    return { json: JSON.stringify(await parser.parse(path, text)) };
  } catch (error) {
    return { message: errorMessage(error), code: error instanceof RemoraError ? error.code : undefined };
  }
}
