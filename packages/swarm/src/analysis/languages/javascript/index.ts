import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

const NEVER_OVERRIDES = /^(constructor$|#)/;

/** The three share their rules, and so their version. Only the grammars differ. */
export const javascript: Descriptor = {
  name: "javascript",
  version: 1,
  extensions: ["js", "jsx", "mjs", "cjs"],
  minifiable: /\.[cm]?js$/,
  grammar: { package: "tree-sitter-javascript", file: "tree-sitter-javascript.wasm" },
  markers: ["package.json"],
  configFiles: {
    tsconfig: /^[tj]sconfig.*\.json$/,
    "package.json": /^package\.json$/,
    "pnpm-workspace.yaml": /^pnpm-workspace\.yaml$/,
  },
  indexStem: "index",
  quotedImport: /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g,
  takesAnyArguments: "always",
  commonMethods: COMMON_METHODS,
  contracts: { boundBy: "bases", parameters: "any", exempt: NEVER_OVERRIDES },
  rules: async () => (await import("./rules.ts")).javascript,
  modules: async () => (await import("./module-lookup.ts")).javascriptModules,
  editing: async () => (await import("./editing.ts")).javascriptEditing,
};

export const typescript: Descriptor = {
  ...javascript,
  name: "typescript",
  contracts: { boundBy: "bases", parameters: "noMore", exempt: NEVER_OVERRIDES },
  takesAnyArguments: "untyped",
  extensions: ["ts", "mts", "cts"],
  grammar: { package: "tree-sitter-typescript", file: "tree-sitter-typescript.wasm" },
};

export const tsx: Descriptor = {
  ...typescript,
  name: "tsx",
  takesAnyArguments: "untyped",
  extensions: ["tsx"],
  grammar: { package: "tree-sitter-typescript", file: "tree-sitter-tsx.wasm" },
};
