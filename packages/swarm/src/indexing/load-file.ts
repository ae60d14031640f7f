import { availableParallelism } from "node:os";
import { RemoraError } from "@remora/protocol";
import { LANGUAGES } from "../analysis/languages/index.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { OwnLanguages } from "../files/own-languages.ts";
import { readSourceFile } from "../files/source-file.ts";
import { keepUnoptimised } from "../files/unoptimised-grammars.ts";
import { type PackedReferences, packReferences } from "../store/packed-facts.ts";
import { packConstructs } from "./packed-constructs.ts";
import { inWorkers } from "./worker-pool.ts";

const MAX_WORKERS = 6;
const FILES_PER_WORKER = 40;

export interface LoadJob {
  path: string;
  /** The hash that is indexed. A file that still has it is not parsed. */
  hash: string | null;
}

export type LoadedFile = { path: string } & (
  | { state: "missing" }
  | { state: "skipped"; stamp: string; reason: string }
  | { state: "same"; stamp: string }
  | {
      state: "parsed";
      stamp: string;
      hash: string;
      errorLine: number | null;
      /** These three are mostly JSON, which crosses from a worker faster than a structured clone does. */
      constructs: string;
      outline: string;
      references: PackedReferences;
    }
);

/** What a parse worker starts with. */
export interface ParseSetting {
  root: string;
  own: OwnLanguages;
}

export function loadInWorkers(setting: ParseSetting, jobs: LoadJob[], signal: AbortSignal): AsyncIterable<LoadedFile> {
  const languages = new Set(jobs.map(({ path }) => LANGUAGES.of(path)));
  // Only its text tells the language of a script with no extension.
  for (const language of LANGUAGES.all)
    if (languages.has(language) || languages.has(undefined)) keepUnoptimised(language.grammar.file);
  const size = Math.min(availableParallelism(), MAX_WORKERS, Math.ceil(jobs.length / FILES_PER_WORKER));
  return inWorkers({ script: "parse-worker.js", workerData: setting, size, signal }, jobs);
}

/** Reads and parses one file, on the main thread or in a worker. */
export async function loadFile(root: string, { path, hash }: LoadJob, parser: SourceParser): Promise<LoadedFile> {
  const file = readSourceFile(root, path);
  if (file.state === "missing") return { path, ...file };
  const { stamp } = file;
  if (file.state === "skipped") return { path, state: "skipped", stamp, reason: file.reason };
  const newHash = file.hash;
  if (newHash === hash) return { path, state: "same", stamp };
  try {
    const { constructs, firstErrorLine, outline, references } = await parser.parse(path, file.text);
    return {
      path,
      state: "parsed",
      stamp,
      hash: newHash,
      constructs: packConstructs(constructs),
      errorLine: firstErrorLine ?? null,
      outline: JSON.stringify(outline),
      references: packReferences(references),
    };
  } catch (error) {
    if (error instanceof RemoraError) return { path, state: "skipped", stamp, reason: error.message };
    return { path, state: "skipped", stamp: "", reason: `the parser failed (${error})` };
  }
}
