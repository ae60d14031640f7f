import type { Descriptor } from "../descriptor.ts";

export const csharp: Descriptor = {
  name: "csharp",
  version: 0,
  extensions: ["cs", "csx"],
  grammar: { package: "tree-sitter-c-sharp", file: "tree-sitter-c_sharp.wasm" },
  rules: async () => (await import("./rules.ts")).csharp,
  editing: async () => (await import("./editing.ts")).csharpEditing,
};
