// Fills assets/ with what must ship beside the code: the parser, its grammars, their licences and the workers.
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle.js";

const WORKERS = {
  "parse-worker": "src/indexing/parse-worker.ts",
  "link-worker": "src/indexing/link-worker.ts",
  "checkpoint-worker": "src/store/checkpoint-worker.ts",
};
const RUNTIME = { package: "web-tree-sitter", file: "web-tree-sitter.wasm" };

/** @type {typeof import("./src/analysis/languages/index.ts")} */
const { LANGUAGES } = await import(new URL("dist/analysis/languages/index.js", import.meta.url).href);

// First, because it empties the folder.
await bundle(WORKERS, { outdir: "assets", splitting: false });

for (const { package: name, file: wasm } of [RUNTIME, ...LANGUAGES.all.map(({ grammar }) => grammar)]) {
  const folder = join("node_modules", name);
  copyFileSync(join(folder, wasm), join("assets", wasm));
  for (const file of readdirSync(folder)) {
    if (file.startsWith("LICENSE")) copyFileSync(join(folder, file), `assets/${name.split("/").at(-1)}.LICENSE`);
  }
}
