import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import { LANGUAGES } from "../analysis/languages/index.ts";
import { assetPath } from "../assets.ts";

/** All on by default. A function that is compiled later would be optimised by the flags of that time. */
const OPTIMISING_FLAGS = ["wasm-dynamic-tiering", "wasm-tier-up", "wasm-lazy-compilation"];
/** While one of these lives, V8 gives its code to every thread that compiles the same bytes. */
const HELD = new Map<string, object>();

/** TypeScript declares this only for browsers. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

/**
 * Call this before any thread loads a grammar. V8 starts to optimise a lexer after a few lines of text, and a process cannot
 * end until that is done. For a grammar that `staysUnoptimised`, this compiles it in a way that V8 then leaves alone.
 */
export function keepUnoptimised(grammarFile: string): void {
  const isWanted = LANGUAGES.all.some(({ grammar }) => grammar.file === grammarFile && grammar.staysUnoptimised);
  // The flags hold for the whole process, so a worker would change them under the others.
  if (!isWanted || !isMainThread || HELD.has(grammarFile)) return;
  const bytes = readFileSync(assetPath(grammarFile));
  for (const flag of OPTIMISING_FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    HELD.set(grammarFile, new WebAssembly.Module(bytes));
  } finally {
    for (const flag of OPTIMISING_FLAGS) setFlagsFromString(`--${flag}`);
  }
}
