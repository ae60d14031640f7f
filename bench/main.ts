// Runs the suites named on the command line, or all of them, and prints each figure beside its target.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Suite } from "./measure.ts";

// These have options and tables of their own, and run only when they are named.
if (process.argv[2] === "breaks" || process.argv[2] === "notes") {
  await import(`./${process.argv[2]}/main.ts`);
  process.exit();
}

const all = readdirSync(new URL("suites", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
// The peers need a download and a second build.
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all.filter((name) => name !== "peers");
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no suite "${unknown}". There are: ${all.join(", ")}, and breaks or notes by itself.`);
  process.exit(2);
}

// Each suite gets a process of its own, so that none is measured in another's heap.
if (chosen.length > 1) {
  const run = (name: string) =>
    spawnSync(process.execPath, [...process.execArgv, fileURLToPath(import.meta.url), name], { stdio: "inherit" });
  process.exit(chosen.map(run).some(({ status }) => status !== 0) ? 1 : 0);
}

for (const name of chosen) {
  const suite: Suite = (await import(`./suites/${name}.ts`)).default;
  console.log(`\n${name}`);
  for await (const { work, value, unit, atMost, atLeast, detail } of suite()) {
    const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
    const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : "";
    const figure = `${Number(value.toPrecision(3))} ${unit}`;
    console.log(
      `  ${met ? "ok  " : "MISS"}  ${work.padEnd(58)}${figure.padEnd(14)}${target.padEnd(15)}${detail ?? ""}`,
    );
  }
}
