import { Languages } from "../model/language.ts";
import type { EditingRules } from "../rewrite/editing-rules.ts";
import { c, cpp } from "./c/index.ts";
import { csharp } from "./csharp/index.ts";
import type { Descriptor } from "./descriptor.ts";
import { go } from "./go/index.ts";
import { java } from "./java/index.ts";
import { javascript, tsx, typescript } from "./javascript/index.ts";
import { lua } from "./lua/index.ts";
import { php } from "./php/index.ts";
import { python } from "./python/index.ts";
import { ruby } from "./ruby/index.ts";
import { rust } from "./rust/index.ts";
import { shell } from "./shell/index.ts";
import { svelte } from "./svelte/index.ts";
import { vue } from "./vue/index.ts";

/** The one list. The build, the contract test and the plugin's markers all come from it. */
export const LANGUAGES = new Languages([
  python,
  javascript,
  typescript,
  tsx,
  vue,
  svelte,
  go,
  rust,
  lua,
  java,
  c,
  cpp,
  ruby,
  php,
  csharp,
  shell,
]);

/** Raise this whenever a change to the engines gives other constructs, hashes, outlines or references. */
export const PARSER_VERSION = 3;

/** Below that of any language, so that a file is read again once a language takes it. */
const PLAIN_VERSION = -1;

export function languageOf(path: string): Descriptor | undefined {
  return LANGUAGES.of(path);
}

/** Whether a file can have edges. Any other has agents at most, and no import leads to it. */
export function readsReferences(path: string): boolean {
  return languageOf(path)?.modules !== undefined;
}

export async function editingOf(path: string, text?: string): Promise<EditingRules> {
  return LANGUAGES.of(path, text)?.editing() ?? (await import("./outline/editing.ts")).anyEditing;
}

/** What is stored with a file's facts, to tell when they are out of date. Both parts only rise, so no sum comes twice. */
export function parserVersionOf(path: string, languages = LANGUAGES): number {
  return PARSER_VERSION + (languages.of(path)?.version ?? PLAIN_VERSION);
}

/** The same by the name of each language. */
export function parserVersions(languages = LANGUAGES): Record<string, number> {
  return Object.fromEntries(languages.all.map(({ name, version }) => [name, PARSER_VERSION + version]));
}

/** Whether the resolver may read this file through `readFile`. */
export function isResolverConfig(path: string): boolean {
  return LANGUAGES.configKind(path) !== undefined;
}
