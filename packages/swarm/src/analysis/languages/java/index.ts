import { COMMON_METHODS } from "../common-methods.ts";
import type { Descriptor } from "../descriptor.ts";

const OF_THE_JDK = `addAll compareTo containsKey getBytes getClass getKey getMessage getName getValue hashCode hasNext
  isEmpty isPresent iterator keySet matches of orElse println putAll stream toArray`;

export const java: Descriptor = {
  name: "java",
  version: 0,
  extensions: ["java"],
  grammar: { package: "tree-sitter-java", file: "tree-sitter-java.wasm" },
  searchesFolders: true,
  commonMethods: new Set([...COMMON_METHODS, ...OF_THE_JDK.split(/\s+/)]),
  contracts: { boundBy: "bases", parameters: "overloaded" },
  rules: async () => (await import("./rules.ts")).java,
  modules: async () => (await import("./module-lookup.ts")).javaModules,
  editing: async () => (await import("./editing.ts")).javaEditing,
};
