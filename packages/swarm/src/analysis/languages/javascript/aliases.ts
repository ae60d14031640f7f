// The aliases that templates set up in a bundler's config, or in a tsconfig that is generated and ignored.

/** Each with the folders of a package that it may stand for, the likeliest first. */
const USUAL_ALIASES: Record<string, string[]> = {
  "@/": ["src/", "app/", "", "resources/js/"],
  "~/": ["src/", "app/", ""],
  "$lib/": ["src/lib/"],
};

/** Where the module may be, from the root of its package. */
export function usualPlacesOf(specifier: string): string[] {
  const path = specifier === "$lib" ? "$lib/index" : specifier;
  const [alias = "", folders = []] = aliasIn(path) ?? [];
  return folders.map((folder) => folder + path.slice(alias.length));
}

/** A path, written with the alias that the specifier `like` has. */
export function byUsualAlias(path: string, like: string): string | undefined {
  const [alias, folders = []] = aliasIn(like) ?? [];
  const folder = folders.find((each) => each !== "" && `/${path}`.includes(`/${each}`));
  if (folder === undefined) return folders.includes("") ? alias + path : undefined;
  return alias + path.slice(`/${path}`.lastIndexOf(`/${folder}`) + folder.length);
}

function aliasIn(specifier: string): [alias: string, folders: string[]] | undefined {
  return Object.entries(USUAL_ALIASES).find(([alias]) => specifier.startsWith(alias));
}
