import { parse } from "jsonc-parser";
import { parse as parseYaml } from "yaml";
import { ancestors, folderOf, joinPath, stemOf } from "../../model/paths.ts";
import { moduleKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import { dig, entriesOf, type Project, stringsOf } from "../../resolve/project.ts";
import { workspaceMembers } from "../workspace-members.ts";
import { usualPlacesOf } from "./aliases.ts";
import { autoImports } from "./auto-imports.ts";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue"];
const COMPONENT = /\.(vue|svelte)$/;
const BUILD_FOLDER = /^(\.\/)?(dist|build|lib|out)(\/(esm|cjs|es|types|src))?\//;
const MAX_EXTENDS = 8;

/** Globals, besides the rules' `builtins`, that code often imports or defines until it relies on the runtime's own. */
const AMBIENT =
  /^(fetch|crypto|performance|structuredClone|navigator|global|self|[ab]to[ab]|queueMicrotask|(set|clear)(Interval|Immediate)|__(dir|file)name|Abort\w+|Text(En|De)coder|URLSearchParams|Headers|Request|Response|FormData|Blob|File|\w*Event|EventTarget|WebSocket|\w+Stream|React|JSX|vi|jest|(before|after)(Each|All)?)$/;

/** A tsconfig's `baseUrl`, and its `paths` with the folder that they start from. */
interface Mapping {
  baseUrl?: string;
  paths?: { folder: string; table: unknown };
}

export function javascriptModules(project: Project): ModuleRules {
  const readJson = project.remember((path) => project.readConfig(path, (text) => parse(text)));
  const manifest = (folder: string) => readJson(joinPath(folder, "package.json"));
  const auto = autoImports(project, manifest);

  /** `./a.js` may be a.ts, and `./a` may be a/index.ts. */
  function fileAt(path: string): string | undefined {
    project.lookups.add(moduleKey(stemOf(path)));
    const [, stem = path, flavour = ""] = /^(.*?)(?:\.d)?\.([cm]?)[jt]sx?$/.exec(path) ?? [];
    const sources = stem === path ? [] : [`${stem}.${flavour}ts`, `${stem}.tsx`, path, `${stem}.jsx`, `${stem}.d.ts`];
    const index = joinPath(path, "index");
    const component = COMPONENT.test(path) ? [path] : [];
    const candidates = [
      ...component,
      ...sources,
      ...[path, index].flatMap((base) => EXTENSIONS.map((ending) => base + ending)),
    ];
    return candidates.find((candidate) => project.has(candidate));
  }

  function readMapping(path: string, depth: number): Mapping | undefined {
    const config = readJson(path);
    if (config === undefined || depth > MAX_EXTENDS) return undefined;
    const folder = folderOf(path);
    const mapping: Mapping = {};
    // Vite's templates keep the options in a config that the main one only refers to.
    const referred = entriesOf(dig(config, "references")).flatMap(([, entry]) => stringsOf(dig(entry, "path")));
    const extended = stringsOf(dig(config, "extends")).map((other) => other.replace(/(\.json)?$/, ".json"));
    for (const other of [...referred.filter((each) => /^(\.\/)?[^/]+\.json$/.test(each)), ...extended]) {
      Object.assign(mapping, readMapping(joinPath(folder, other), depth + 1));
    }
    const [baseUrl] = stringsOf(dig(config, "compilerOptions", "baseUrl"));
    const table = dig(config, "compilerOptions", "paths");
    if (baseUrl !== undefined) mapping.baseUrl = joinPath(folder, baseUrl);
    if (table) mapping.paths = { folder, table };
    return mapping;
  }

  const mappingOf = project.remember((folder): Mapping => {
    const own = readMapping(joinPath(folder, "tsconfig.json"), 0) ?? readMapping(joinPath(folder, "jsconfig.json"), 0);
    return own ?? (folder === "" ? {} : mappingOf(folderOf(folder)));
  });

  function findMapped(specifier: string, folder: string): string | undefined {
    const { baseUrl, paths } = mappingOf(folder);
    const places = paths ? targetsOf(paths.table, specifier).map((to) => joinPath(baseUrl ?? paths.folder, to)) : [];
    return firstFound(baseUrl === undefined ? places : [...places, joinPath(baseUrl, specifier)], fileAt);
  }

  /** The packages of the workspace whose root is this folder, by name. */
  const workspaceOf = project.remember((folder): Map<string, string> => {
    const listed = dig(manifest(folder), "workspaces");
    const pnpm = project.readConfig(joinPath(folder, "pnpm-workspace.yaml"), parseYaml);
    const members = workspaceMembers(
      project,
      folder,
      [listed, dig(listed, "packages"), dig(pnpm, "packages")].flatMap(stringsOf),
    );
    return new Map(
      [folder, ...members].flatMap((at) => stringsOf(dig(manifest(at), "name")).map((name) => [name, at])),
    );
  });

  /** What a package offers is often built, and so not indexed. Its source is then looked for under src/. */
  function sourceOf(folder: string, target: string): string | undefined {
    const places = BUILD_FOLDER.test(target) ? [target.replace(BUILD_FOLDER, "src/"), target] : [target];
    return firstFound(
      places,
      (place) => fileAt(joinPath(folder, place.replace(/\.[cm]js$/, ".js"))) ?? fileAt(joinPath(folder, place)),
    );
  }

  function findInPackage(folder: string, subpath: string): string | undefined {
    const config = manifest(folder);
    const exports = dig(config, "exports");
    const hasSubpaths = entriesOf(exports).some(([key]) => key.startsWith("."));
    const exported = targetsOf(hasSubpaths ? exports : { ".": exports }, `.${subpath}`);
    const mains = ["source", "module", "main", "types"].flatMap((key) => stringsOf(dig(config, key)));
    const guesses = subpath ? [`.${subpath}`, `src${subpath}`] : [...mains, "src/index", "index"];
    return firstFound([...exported, ...guesses], (target) => sourceOf(folder, target));
  }

  function findPackage(specifier: string, from: string): string | undefined {
    const [, name = "", subpath = ""] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(specifier) ?? [];
    return firstFound(ancestors(from), (folder) => {
      if (specifier.startsWith("#")) {
        return firstFound(targetsOf(dig(manifest(folder), "imports"), specifier), (to) => sourceOf(folder, to));
      }
      const member = workspaceOf(folder).get(name);
      return member === undefined ? undefined : findInPackage(member, subpath);
    });
  }

  /** An alias that a bundler's config sets up starts from the nearest package. */
  function findAliased(specifier: string, from: string): string | undefined {
    const places = usualPlacesOf(specifier);
    if (places.length === 0) return undefined;
    const above = ancestors(from);
    const roots = above.slice(0, above.findIndex(manifest) + 1 || undefined);
    return firstFound(
      roots.flatMap((root) => places.map((place) => joinPath(root, place))),
      fileAt,
    );
  }

  const find = project.rememberByFolder((written, folder): string | undefined => {
    const specifier = written.replace(/\?.*/, "");
    // A tag that nothing imports stands for its own module, as `<user-card`.
    if (specifier.startsWith("<")) return auto.findComponent(specifier.slice(1), folder);
    if (specifier.startsWith("node:")) return undefined;
    if (!/^\.\.?(\/|$)/.test(specifier))
      return findMapped(specifier, folder) ?? findPackage(specifier, folder) ?? findAliased(specifier, folder);
    const path = joinPath(folder, specifier);
    const isFolder = /(^|\/)\.{0,2}$/.test(specifier);
    return fileAt(isFolder ? joinPath(path, "index") : path) ?? (manifest(path) ? findInPackage(path, "") : undefined);
  });

  return {
    find,
    // `import("a")` is read as the module, though it is a promise of one.
    isImplicit: (path, name, isInside) =>
      isInside
        ? AMBIENT.test(name) || auto.supplies(path, name)
        : /^(then|catch|finally)$/.test(name) || project.has(path.replace(/\.([cm]?)jsx?$|$/, ".d.$1ts")),
    placeOf(specifier, from) {
      const path = joinPath(folderOf(from), specifier.replace(/[?#!].*|\/+$/, ""));
      // React Router and SvelteKit generate `+types` and `$types` in a folder of their own.
      const isOwn = /^\.\.?\//.test(specifier) && !path.startsWith("..") && !/[+$]types/.test(path);
      return isOwn ? path.replace(/\.[cm]?[jt]sx?$/, "") : undefined;
    },
    hasExports: true,
    constructors: ["constructor"],
  };
}

/** Looks a name up in a table of patterns, as `paths`, `exports` and `imports` are. The longest prefix wins. */
function targetsOf(table: unknown, name: string): string[] {
  let best: { length: number; targets: string[] } = { length: -1, targets: [] };
  for (const [pattern, value] of entriesOf(table)) {
    if (pattern === name) return leavesOf(value);
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined || !name.startsWith(prefix) || !name.endsWith(suffix)) continue;
    const matched = name.slice(prefix.length, name.length - suffix.length);
    const targets = leavesOf(value).map((target) => target.split("*").join(matched));
    if (prefix.length > best.length) best = { length: prefix.length, targets };
  }
  return best.targets;
}

/** The targets under every condition, declaration files last. */
function leavesOf(value: unknown): string[] {
  const leaves = typeof value === "string" ? [value] : entriesOf(value).flatMap(([, inner]) => leavesOf(inner));
  return leaves.sort((a, b) => Number(a.includes(".d.")) - Number(b.includes(".d.")));
}

function firstFound(candidates: string[], find: (candidate: string) => string | undefined): string | undefined {
  for (const candidate of candidates) {
    const found = find(candidate);
    if (found !== undefined) return found;
  }
  return undefined;
}
