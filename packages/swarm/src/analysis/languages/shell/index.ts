import type { Descriptor } from "../descriptor.ts";

export const shell: Descriptor = {
  name: "shell",
  version: 0,
  extensions: ["sh", "bash"],
  interpreter: /^(ba|da|a|k)?sh$/,
  grammar: { package: "tree-sitter-bash", file: "tree-sitter-bash.wasm", staysUnoptimised: true },
  rules: async () => (await import("./rules.ts")).shell,
  editing: async () => (await import("./editing.ts")).shellEditing,
};
