// Measures discovery and the reference graph on a folder against an independent tool. See docs/graph.md.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { compareDefinitions, compareEdges, GROUPS, type Truth } from "./compare.ts";
import { indexFolder } from "./index-folder.ts";

const script = (name: string) => fileURLToPath(new URL(`oracles/${name}`, import.meta.url));
const ORACLES: Record<string, { files: RegExp; command: [string, ...string[]] }> = {
  python: { files: /\.py$/, command: ["python3", script("python.py")] },
  go: { files: /\.go$/, command: ["go", "run", script("go.go")] },
  typescript: { files: /(?<!\.d)\.tsx?$/, command: ["node", script("typescript.cjs")] },
  javascript: { files: /\.[cm]?jsx?$/, command: ["node", script("typescript.cjs")] },
  components: { files: /\.(vue|svelte)$/, command: ["node", script("components.cjs")] },
};

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { every: { type: "string", default: "1" }, keep: { type: "string" }, list: { type: "boolean" } },
});
const [language = "", folder] = positionals;
const oracle = ORACLES[language];
if (!oracle || !folder) {
  console.error(`Usage: main.ts <${Object.keys(ORACLES).join("|")}> FOLDER [--every N] [--keep FILE] [--list]
  --every N    take references from every Nth file, or Go package
  --keep FILE  keep the oracle's answers there, and use them again
  --list       print each disagreement`);
  process.exit(2);
}

const root = realpathSync(folder);
const index = await indexFolder(root, oracle.files);
const [program, ...args] = oracle.command;
const options = { input: [...index.files.keys()].join("\n"), maxBuffer: 2 ** 30, encoding: "utf8" } as const;
const answers =
  values.keep && existsSync(values.keep)
    ? readFileSync(values.keep, "utf8")
    : execFileSync(program, [...args, root, values.every], options);
if (values.keep) writeFileSync(values.keep, answers);
const truth: Truth = JSON.parse(answers);

const percent = (part: number, rest: number) => `${((100 * part) / (part + rest)).toFixed(1)}%`;
function list(title: string, items: string[]): void {
  if (values.list) for (const item of items) console.log(`    ${title} ${item}`);
}

const { missed, misplaced, extra } = compareDefinitions(index, truth);
console.log(`${truth.definitions.length} definitions in ${truth.files.length} files`);
console.log(`  ${missed.length} missed, ${misplaced.length} with other lines, ${extra.length} found besides`);
list("missed", missed);
list("lines", misplaced);
list("besides", extra);

if (truth.sampled.length === 0) process.exit(0);
console.log(`references of ${truth.sampled.length} files`);
const all = compareEdges(index, truth, false);
const rows = GROUPS.map((group) => [group, all[group]] as const);
for (const [title, score] of [...rows, ["certain method", compareEdges(index, truth, true).method] as const]) {
  const figures = `precision ${percent(score.right, score.wrong.length)}, recall ${percent(score.right, score.missed.length)}`;
  console.log(`  ${title}: ${figures} of ${score.right + score.missed.length}, ${score.undecided} undecided`);
}
for (const [group, score] of rows) {
  list(`wrong ${group}`, score.wrong);
  list(`missed ${group}`, score.missed);
}
