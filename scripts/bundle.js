import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

/**
 * Bundles entry points into one flat folder. Each dynamic import becomes a chunk that loads when it is needed.
 * @param {Record<string, string>} entryPoints output name to source file
 * @param {import("esbuild").BuildOptions} [options]
 * @param {{keep?: boolean}} [folder] whether to keep what the folder holds
 */
export async function bundle(entryPoints, { outdir = "dist", define, ...options } = {}, { keep = false } = {}) {
  if (!keep) rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    conditions: ["remora-source"],
    external: ["better-sqlite3", "@anthropic-ai/claude-agent-sdk"],
    define: { REMORA_VERSION: JSON.stringify(version), ...define },
    // Bundled CommonJS packages use `require` and `__filename`.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url), __filename = import.meta.url;',
    },
    // Less for Node to read at each start. Names stay, for stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: "warning",
    ...options,
  });
}
