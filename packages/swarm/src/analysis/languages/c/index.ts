import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

/** The two languages include each other's files, so they have one module lookup. */
const shared = {
  version: 0,
  commonMethods: new Set([
    ...COMMON_METHODS,
    ..."assign back begin c_str data emplace emplace_back empty erase front push_back str substr swap".split(" "),
  ]),
  rules: async () => (await import("./rules.ts")).cRules,
  modules: async () => (await import("./module-lookup.ts")).cModules,
  editing: async () => (await import("./editing.ts")).cEditing,
};

export const c: Descriptor = {
  ...shared,
  name: "c",
  extensions: ["c"],
  grammar: { package: "tree-sitter-c", file: "tree-sitter-c.wasm" },
};

/** A `.h` file may be in either language, and this grammar reads both. */
export const cpp: Descriptor = {
  ...shared,
  name: "cpp",
  extensions: ["h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "ipp", "inl", "tpp"],
  grammar: { package: "tree-sitter-cpp", file: "tree-sitter-cpp.wasm" },
  contracts: { boundBy: "bases", parameters: "overloaded", owesOnceCreated: true },
};
