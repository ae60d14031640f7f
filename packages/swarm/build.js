// Fills assets/ with what must ship beside the code: the parser, its grammars, their licences and the worker.
import { copyFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle.js";

const WORKER = "src/indexing/parse-worker.ts";
const PACKAGES = [
  "web-tree-sitter",
  "tree-sitter-python",
  "tree-sitter-javascript",
  "tree-sitter-typescript",
  "tree-sitter-go",
  "tree-sitter-rust",
  "@tree-sitter-grammars/tree-sitter-lua",
];

// First, because it empties the folder.
if (existsSync(WORKER)) await bundle({ "parse-worker": WORKER }, { outdir: "assets" });

mkdirSync("assets", { recursive: true });
for (const name of PACKAGES) {
  const folder = join("node_modules", name);
  for (const file of readdirSync(folder)) {
    if (file.endsWith(".wasm")) copyFileSync(join(folder, file), join("assets", file));
    if (file.startsWith("LICENSE")) copyFileSync(join(folder, file), `assets/${name.split("/").at(-1)}.LICENSE`);
  }
}
