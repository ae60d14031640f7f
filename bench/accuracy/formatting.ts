// Counts the constructs whose hash or shape differs between a folder and a copy that a formatter has rewritten.

import { isBreaking } from "../../packages/swarm/src/analysis/model/signatures.ts";
import { openParser } from "../../packages/swarm/src/files/open-parser.ts";
import { listSources, readSource } from "./index-folder.ts";

const [original, formatted, flag] = process.argv.slice(2);
if (!original || !formatted) {
  console.error("Usage: formatting.ts ORIGINAL FORMATTED [--list]");
  process.exit(2);
}

const parser = await openParser();
const counts = { constructs: 0, reformatted: 0, rehashed: 0, breaking: 0 };
for (const path of listSources(original, /./)) {
  const [oldText, newText] = [readSource(original, path), readSource(formatted, path)];
  const after = new Map((await parser.parse(path, newText)).constructs.map((each) => [each.qualifiedName, each]));
  for (const old of (await parser.parse(path, oldText)).constructs) {
    const now = after.get(old.qualifiedName);
    counts.constructs++;
    if (!now || oldText.slice(old.start, old.end) !== newText.slice(now.start, now.end)) counts.reformatted++;
    if (old.shape && now?.shape && isBreaking(old.shape, now.shape)) counts.breaking++;
    if (now?.ownHash === old.ownHash) continue;
    counts.rehashed++;
    if (flag === "--list") console.log(`${path}:${old.startLine} ${old.qualifiedName}`);
  }
}
console.log(counts);
