import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

export const lua: Descriptor = {
  name: "lua",
  version: 0,
  extensions: ["lua"],
  grammar: { package: "@tree-sitter-grammars/tree-sitter-lua", file: "tree-sitter-lua.wasm" },
  indexStem: "init",
  quotedImport: /\brequire\s*[(,]?\s*["']([^"'\n]+)["']/g,
  takesAnyArguments: "always",
  commonMethods: COMMON_METHODS,
  contracts: { boundBy: "bases", parameters: "any", tablesAreTypes: true, exempt: /^_*(new|create|init)$/ },
  rules: async () => (await import("./rules.ts")).lua,
  modules: async () => (await import("./module-lookup.ts")).luaModules,
  editing: async () => (await import("./editing.ts")).luaEditing,
};
