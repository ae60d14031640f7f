// The keys that say what a file's edges depend on. They are coarse enough for a file to have few, and fine enough
// that the usual edit, a new function, disturbs only files that looked for a name there and missed.

import { EXPORTS, type Outline } from "../model/facts.ts";
import type { Languages } from "../model/language.ts";
import { baseName, folderOf, stemOf } from "../model/paths.ts";

/** How a file, or a folder that is one package, was consulted. It follows the path in a key. */
export const Consulted = {
  definition: "",
  alias: "=",
  missingName: "+",
  missingMember: ".",
  parameters: ":",
  returned: "(",
} as const;
export type Consulted = (typeof Consulted)[keyof typeof Consulted];

export function miss(qualifiedName: string): Consulted {
  const from = qualifiedName.startsWith(`${EXPORTS}.`) ? EXPORTS.length + 1 : 0;
  return qualifiedName.includes(".", from) ? Consulted.missingMember : Consulted.missingName;
}

/** A trail of the file was too long to follow, so the file may use anything. */
export const GAVE_UP_KEY = "…";
export const folderKey = (folder: string): string => `${folder}/`;
/** A module with this last name was looked for, wherever that was. */
export const moduleKey = (stem: string): string => `?${stem}`;
/** A folder with this name was looked for. */
export const folderNameKey = (name: string): string => `?${name}/`;
/** Some config file of this kind was looked for. They seldom change, so one key serves them all. */
export const configKey = (kind: string): string => `!${kind}`;

/** A name was looked for behind this barrel. The key stands for the barrel's own lookups, which are stored once. */
export const barrelKey = ({ path, name }: { path: string; name: string }): string => `*${path}::${name}`;

/** The keys that a changed, new or deleted file invalidates. For a config file, pass no outlines. */
export function changedLookups(
  languages: Languages,
  path: string,
  before: Outline | undefined,
  after: Outline | undefined,
): string[] {
  const configKind = languages.configKind(path);
  if (configKind) return [configKey(configKind)];
  if (!before && !after) return [];
  const language = languages.of(path);
  const places = language?.searchesFolders ? [path, folderKey(folderOf(path))] : [path];
  const isSame = before && after && before.package === after.package;
  const ways = isSame ? differences(before, after) : Object.values(Consulted);
  const keys = places.flatMap((place) => [...ways].map((way) => place + way));
  if (isSame) return keys;

  const stem = stemOf(path);
  const folder = folderOf(path);
  const modules = stem === language?.indexStem ? [stem, baseName(folder)] : [stem];
  const folders = language?.foldersAreModules && folder ? folder.split("/") : [];
  return [...new Set([...keys, ...modules.map(moduleKey), ...folders.map(folderNameKey)])];
}

function differences(before: Outline, after: Outline): Set<Consulted> {
  const ways = new Set<Consulted>();
  for (const name of changedNames(before.definitions, after.definitions)) {
    ways.add(Object.hasOwn(before.definitions, name) ? Consulted.definition : miss(name));
    if (Object.hasOwn(before.aliases, name)) ways.add(Consulted.alias);
  }
  for (const name of changedNames(before.aliases, after.aliases)) {
    ways.add(Object.hasOwn(before.aliases, name) ? Consulted.alias : miss(name));
    if (Object.hasOwn(before.definitions, name)) ways.add(Consulted.definition);
    // A new lone export or wildcard may supply any name.
    if (name === EXPORTS || name.endsWith("*")) ways.add(miss(name));
  }
  for (const name of changedNames(before.types, after.types)) {
    if (Object.hasOwn(before.definitions, name) || !Object.hasOwn(after.definitions, name)) {
      ways.add(Consulted.definition);
    }
  }
  for (const part of ["parameters", "returned"] as const) {
    const names = changedNames(before[part] ?? {}, after[part] ?? {});
    if (names.some((name) => Object.hasOwn(before.definitions, name))) ways.add(Consulted[part]);
  }
  const signatures = changedNames(before.signatures ?? {}, after.signatures ?? {});
  if (signatures.some((name) => Object.hasOwn(before.definitions, name))) ways.add(Consulted.definition);
  if (changedNames(before.records ?? {}, after.records ?? {}).length > 0) ways.add(Consulted.definition);
  if (String(before.dynamic) !== String(after.dynamic)) ways.add(Consulted.missingMember);
  if (String(before.opens) !== String(after.opens)) ways.add(Consulted.missingName);
  if (String(before.listed) !== String(after.listed)) ways.add(Consulted.alias);
  return ways;
}

function changedNames(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  const changed = Object.keys(before).filter((name) => {
    if (!Object.hasOwn(after, name)) return true;
    return before[name] !== after[name] && JSON.stringify(before[name]) !== JSON.stringify(after[name]);
  });
  return [...changed, ...Object.keys(after).filter((name) => !Object.hasOwn(before, name))];
}
