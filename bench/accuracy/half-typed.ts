// Cuts functions short, as if they were being typed, and counts how often any construct of the file is lost.
import { openParser } from "../../packages/swarm/src/files/open-parser.ts";
import { listSources, readSource } from "./index-folder.ts";

const TRIALS = 300;
const MAX_LENGTH = 30_000;

const [root, flag] = process.argv.slice(2);
if (!root) {
  console.error("Usage: half-typed.ts FOLDER [--list]");
  process.exit(2);
}

let seed = 1;
function below(limit: number): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % limit;
}

const parser = await openParser();
const paths = listSources(root, /./);
const counts = { trials: 0, lostItself: 0, lostOthers: 0 };
for (let attempt = 0; counts.trials < TRIALS && attempt < 20 * TRIALS; attempt++) {
  const path = paths[below(paths.length)] ?? "";
  const text = readSource(root, path);
  if (text.length > MAX_LENGTH) continue;
  const { constructs } = await parser.parse(path, text);
  const functions = constructs.filter(
    (each) => each.shape && !constructs[each.parent]?.shape && each.endLine > each.nameLine,
  );
  const victim = functions[below(functions.length || 1)];
  if (!victim) continue;

  const from = text.indexOf("(", text.indexOf(victim.name, victim.headStart)) + 1;
  const cut = from + below(Math.max(1, victim.end - from));
  const after = await parser.parse(path, text.slice(0, cut) + text.slice(victim.end));
  const names = new Set(after.constructs.map((each) => each.qualifiedName));
  const isLost = constructs.some(
    (each) => (each.start < victim.start || each.start >= victim.end) && !names.has(each.qualifiedName),
  );
  counts.trials++;
  if (!names.has(victim.qualifiedName)) counts.lostItself++;
  if (isLost) counts.lostOthers++;
  if (flag === "--list" && (isLost || !names.has(victim.qualifiedName))) {
    console.log(path, victim.qualifiedName, isLost, JSON.stringify(text.slice(cut - 50, cut)));
  }
}
console.log(counts);
