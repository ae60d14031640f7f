import type { Descriptor } from "../descriptor.ts";

export const ruby: Descriptor = {
  name: "ruby",
  version: 0,
  extensions: ["rb", "rake", "gemspec", "ru"],
  interpreter: /^ruby[\d.]*$/,
  grammar: { package: "tree-sitter-ruby", file: "tree-sitter-ruby.wasm" },
  rules: async () => (await import("./rules.ts")).ruby,
  editing: async () => (await import("./editing.ts")).rubyEditing,
};
