import { bundle } from "../../scripts/bundle.js";

await bundle(
  { remora: "src/remora.ts", "agent-status": "src/agent-status/program.ts" },
  // The grammars ship once, with the host.
  { define: { REMORA_ASSETS: JSON.stringify("../../nvim-host/assets") } },
);

/**
 * Loading crypto and os takes a quarter as long as starting Node, and only a rare socket path needs them.
 * @type {import("esbuild").Plugin}
 */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(build) {
    /** @type {Record<string, string[]>} */
    const functions = { crypto: ["createHash", "randomBytes"], os: ["homedir"] };
    build.onResolve({ filter: /^node:(crypto|os)$/ }, ({ path }) => ({ path: path.slice(5), namespace: "lazy" }));
    build.onResolve({ filter: /./, namespace: "lazy" }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: functions[path]
        ?.map((name) => `export const ${name} = (...a) => require("${path}").${name}(...a);`)
        .join("\n"),
    }));
  },
};

// CommonJS, since Node's loader of ES modules alone would cost more than printing the bar may.
await bundle(
  { "print-bar": "src/agent-status/print-bar.ts" },
  {
    outdir: "dist/bar",
    format: "cjs",
    splitting: false,
    banner: {},
    outExtension: { ".js": ".cjs" },
    plugins: [lazyBuiltins],
  },
);

// Each is one file that imports only from Node, for `remora setup` to copy into the agent's own folder.
await bundle(
  { pi: "src/agent-status/plugins/pi.ts", opencode: "src/agent-status/plugins/opencode.ts" },
  { outdir: "dist/plugins", splitting: false, banner: {} },
);
