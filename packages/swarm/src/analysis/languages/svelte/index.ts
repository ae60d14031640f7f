import type { Descriptor } from "../descriptor.ts";
import { typescript } from "../javascript/index.ts";

/** Its code is read by JavaScript's grammar or by TypeScript's, as its scripts say. */
export const svelte: Descriptor = {
  ...typescript,
  name: "svelte",
  extensions: ["svelte"],
  rules: async () => (await import("./rules.ts")).svelteRules,
  editing: async () => (await import("./editing.ts")).svelteEditing,
};
