// Fills assets/ with what must ship beside the code: the parser, its grammars, their licences and the workers.
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle.js";

const WORKERS = { "parse-worker": "src/indexing/parse-worker.ts", "link-worker": "src/indexing/link-worker.ts" };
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
await bundle(WORKERS, { outdir: "assets", splitting: false });

for (const name of PACKAGES) {
  const folder = join("node_modules", name);
  for (const file of readdirSync(folder)) {
    if (file.endsWith(".wasm")) copyFileSync(join(folder, file), join("assets", file));
    if (file.startsWith("LICENSE")) copyFileSync(join(folder, file), `assets/${name.split("/").at(-1)}.LICENSE`);
  }
}
