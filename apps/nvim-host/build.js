import { cpSync, rmSync } from "node:fs";
import { bundle } from "../../scripts/bundle.js";

/** @type {import("esbuild").Plugin} */
const greetApart = {
  name: "greet-apart",
  setup: (build) => build.onResolve({ filter: /\/greet\.ts$/ }, () => ({ path: "./greet.js", external: true })),
};

await bundle({ host: "src/main.ts", greet: "src/greet.ts" });
// By itself, because in a shared build it would load the chunk that holds every schema.
await bundle(
  { attach: "src/attach.ts" },
  { format: "cjs", splitting: false, banner: {}, outExtension: { ".js": ".cjs" }, plugins: [greetApart] },
  { keep: true },
);
rmSync("assets", { recursive: true, force: true });
cpSync("node_modules/@remora/swarm/assets", "assets", { recursive: true });
