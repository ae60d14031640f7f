import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { errorMessage, RemoraError } from "@remora/protocol";
import { LANGUAGES } from "../analysis/languages/index.ts";
import { createParser, type SourceParser } from "../analysis/syntax/parser.ts";
import type { ParserSupplies } from "../analysis/syntax/supplies.ts";
import { assetPath } from "../assets.ts";
import { keepUnoptimised } from "./unoptimised-grammars.ts";

/** The grammars that the build put beside the code, and the real clock. */
export const SUPPLIES: ParserSupplies = { readWasm, now: Date.now, maxSeconds: 20 };

/** A parser, by default for all of Remora's languages. */
export function openParser({ bulk = false, languages = LANGUAGES } = {}): Promise<SourceParser> {
  return createParser(languages, SUPPLIES, { bulk });
}

async function readWasm(name: string): Promise<Uint8Array> {
  if (isAbsolute(name)) return readFile(name);
  try {
    keepUnoptimised(name);
    return await readFile(assetPath(name));
  } catch (cause) {
    const message = `Cannot read the grammar ${name} (${errorMessage(cause)}). Build or install Remora again.`;
    throw new RemoraError("parser_unavailable", message, { cause });
  }
}
