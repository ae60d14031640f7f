// Breaks functions as a model or a typist would, and counts how the parser takes it: as a mistake, as a gap in the
// grammar, or as whole.
import type { Construct } from "../../packages/swarm/src/analysis/model/construct.ts";
import { isBreaking } from "../../packages/swarm/src/analysis/model/signatures.ts";
import { openParser } from "../../packages/swarm/src/files/open-parser.ts";
import { listSources, readSource } from "./index-folder.ts";

const TRIALS = 150;
const MAX_LENGTH = 15_000;

const [root, flag] = process.argv.slice(2);
if (!root) {
  console.error("Usage: broken-edits.ts FOLDER [--list]");
  process.exit(2);
}

let seed = 1;
function below(limit: number): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % limit;
}

/** Each takes a function's source, and gives it back broken. */
const BREAKS: Record<string, (source: string) => string | undefined> = {
  cutShort: (source) => source.slice(0, source.indexOf("(") + 1 + below(source.length - source.indexOf("(") - 1)),
  closerDropped(source) {
    const closers = [...source.matchAll(/[)\]}](?=[;,]?$)|^\s*end$/gm)];
    const closer = closers[below(closers.length || 1)];
    return closer && source.slice(0, closer.index) + source.slice(closer.index + closer[0].length);
  },
  // An editor closes the bracket as soon as it is opened.
  headHalfTyped(source) {
    const [, before, parameters = "", after] = /^([^(\n]*\()([^()\n]+)(\).*)$/s.exec(source) ?? [];
    return before && before + parameters.slice(0, 1 + below(parameters.length)) + after;
  },
};

const parser = await openParser();
const paths = listSources(root, /./);
const counts: Record<string, Record<string, number>> = {};
function count(kind: string, outcome: string): void {
  counts[kind] = { ...counts[kind], [outcome]: (counts[kind]?.[outcome] ?? 0) + 1 };
}

for (let trials = 0, attempt = 0; trials < TRIALS && attempt < 20 * TRIALS; attempt++) {
  const path = paths[below(paths.length)] ?? "";
  const text = readSource(root, path);
  if (text.length > MAX_LENGTH) continue;
  const before = await parser.parse(path, text);
  const functions = before.constructs.filter(({ shape, endLine, nameLine }) => shape && endLine > nameLine);
  const victim = functions[below(functions.length || 1)];
  if (!victim || before.errors + before.gaps.length > 0) continue;
  trials++;
  for (const [kind, breakIt] of Object.entries(BREAKS)) {
    const source = breakIt(text.slice(victim.headStart, victim.end));
    if (source === undefined) continue;
    const after = await parser.parse(path, text.slice(0, victim.headStart) + source + text.slice(victim.end));
    const isGap = after.errors === 0 && after.gaps.length > 0;
    const tells = isGap && after.firstErrorLine === undefined && tellsCallers(victim, after.constructs);
    count(kind, after.errors > 0 ? "mistake" : tells ? "gapThatTellsCallers" : isGap ? "gap" : "whole");
    const [gap] = after.gaps;
    if (flag === "--list" && gap) {
      const at = gap.stop - victim.headStart;
      console.log(kind, tells, path, JSON.stringify(source.slice(Math.max(0, at - 60), at + 20)));
    }
  }
}
console.log(counts);

function tellsCallers({ qualifiedName, shape }: Construct, constructs: Construct[]): boolean {
  const now = constructs.find((construct) => construct.qualifiedName === qualifiedName);
  return !now || (shape !== null && now.shape !== null && isBreaking(shape, now.shape));
}
