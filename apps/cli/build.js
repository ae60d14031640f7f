import { bundle } from "../../scripts/bundle.js";

await bundle(
  { remora: "src/remora.ts", "agent-status": "src/agent-status/program.ts", "feedback-alone": "src/feedback/alone.ts" },
  // The grammars ship once, with the host.
  { define: { REMORA_ASSETS: JSON.stringify("../../nvim-host/assets") } },
);

/**
 * Loading these takes a quarter as long as starting Node, and most runs need few of them or none.
 * @type {import("esbuild").Plugin}
 */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(build) {
    /** @type {Record<string, string[]>} */
    const functions = {
      crypto: ["createHash", "randomBytes"],
      os: ["homedir"],
      child_process: ["execFile", "execFileSync", "spawn"],
    };
    build.onResolve({ filter: /^node:(crypto|os|child_process)$/ }, ({ path }) => ({
      path: path.slice(5),
      namespace: "lazy",
    }));
    build.onResolve({ filter: /./, namespace: "lazy" }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: functions[path]
        ?.map((name) => `export const ${name} = (...a) => require("${path}").${name}(...a);`)
        .join("\n"),
    }));
  },
};

// CommonJS, since Node's loader of ES modules alone would cost more than printing the bar or asking a host may.
await bundle(
  { "print-bar": "src/agent-status/print-bar.ts", "feedback-hook": "src/feedback/hook.ts" },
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
  {
    pi: "src/agent-status/plugins/pi.ts",
    opencode: "src/agent-status/plugins/opencode.ts",
    "pi-feedback": "src/feedback/pi.ts",
    "opencode-feedback": "src/feedback/opencode.ts",
  },
  { outdir: "dist/plugins", splitting: false, banner: {} },
);
