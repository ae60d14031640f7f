import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

export const python: Descriptor = {
  name: "python",
  version: 0,
  extensions: ["py", "pyi", "pyw"],
  grammar: { package: "tree-sitter-python", file: "tree-sitter-python.wasm" },
  markers: ["pyproject.toml", "setup.py"],
  configFiles: { "pyproject.toml": /^pyproject\.toml$/ },
  indexStem: "__init__",
  foldersAreModules: true,
  typesAreHints: true,
  commonMethods: COMMON_METHODS,
  contracts: {
    boundBy: "bases",
    parameters: "callable",
    owesOnceCreated: true,
    exempt: /^__((init|new|post_init|init_subclass)__$|(?!.*__$))/,
  },
  rules: async () => (await import("./rules.ts")).python,
  modules: async () => (await import("./module-lookup.ts")).pythonModules,
  editing: async () => (await import("./editing.ts")).pythonEditing,
};
