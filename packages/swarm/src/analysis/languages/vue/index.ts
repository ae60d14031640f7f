import type { Descriptor } from "../descriptor.ts";
import { typescript } from "../javascript/index.ts";
import { kebabCase } from "../markup-names.ts";

/** Its code is read by JavaScript's grammar or by TypeScript's, as its scripts say. */
export const vue: Descriptor = {
  ...typescript,
  name: "vue",
  extensions: ["vue"],
  // A tag may name a component that a build step imports.
  quotedImport: /(?:\b(?:from|import|require)\s*\(?\s*["']|(?=<[A-Z]|<\w+-))(<[\w-]+|[^"'\n]+)/g,
  otherSpellings: (name) =>
    name === "modelValue" ? ["model-value", "v-model"] : /^[a-z].*[A-Z]/.test(name) ? [kebabCase(name)] : [],
  rules: async () => (await import("./rules.ts")).vueRules,
  editing: async () => (await import("./editing.ts")).vueEditing,
};
