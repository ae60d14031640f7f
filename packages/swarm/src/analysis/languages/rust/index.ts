import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

export const rust: Descriptor = {
  name: "rust",
  version: 0,
  extensions: ["rs"],
  grammar: { package: "tree-sitter-rust", file: "tree-sitter-rust.wasm" },
  markers: ["Cargo.toml"],
  configFiles: { "Cargo.toml": /^Cargo\.toml$/ },
  indexStem: "mod",
  searchesFolders: true,
  commonMethods: COMMON_METHODS,
  contracts: { boundBy: "block", parameters: "same" },
  rules: async () => (await import("./rules.ts")).rust,
  modules: async () => (await import("./module-lookup.ts")).rustModules,
  editing: async () => (await import("./editing.ts")).rustEditing,
};
