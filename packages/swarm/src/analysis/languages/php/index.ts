import type { Descriptor } from "../descriptor.ts";

export const php: Descriptor = {
  name: "php",
  version: 0,
  extensions: ["php", "phtml"],
  interpreter: /^php[\d.]*$/,
  grammar: { package: "tree-sitter-php", file: "tree-sitter-php.wasm" },
  rules: async () => (await import("./rules.ts")).php,
  editing: async () => (await import("./editing.ts")).phpEditing,
};
