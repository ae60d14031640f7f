import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

export const go: Descriptor = {
  name: "go",
  version: 0,
  extensions: ["go"],
  grammar: { package: "tree-sitter-go", file: "tree-sitter-go.wasm" },
  markers: ["go.mod"],
  configFiles: { "go.mod": /^go\.mod$/, "go.work": /^go\.work$/ },
  searchesFolders: true,
  commonMethods: COMMON_METHODS,
  contracts: { boundBy: "use", parameters: "same" },
  rules: async () => (await import("./rules.ts")).go,
  modules: async () => (await import("./module-lookup.ts")).goModules,
  editing: async () => (await import("./editing.ts")).goEditing,
};
