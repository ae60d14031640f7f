// A type is found by its package and its file's name, in any source root. No build file is read.
import { groupBy } from "../../identity/likeness.ts";
import { own } from "../../model/facts.ts";
import { folderOf, joinPath, stemOf } from "../../model/paths.ts";
import { Consulted, folderKey, moduleKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import type { Project } from "../../resolve/project.ts";
import { OBJECT_METHODS } from "./jdk.ts";

/** Names that a library's class often has for one inside it. */
const OFTEN_NESTED = /^(Builder|Config|Entry|Factory|Kind|Listener|Mode|Node|State|Status|Type)$/;

export function javaModules(project: Project): ModuleRules {
  let byStem: Map<string, string[]> | undefined;
  const filesNamed = (name: string): string[] => {
    byStem ??= groupBy(
      [...project.view.paths()].filter((path) => path.endsWith(".java")),
      stemOf,
    );
    return byStem.get(name) ?? [];
  };
  const packageOf = (path: string): string => project.view.outline(path)?.package ?? "";
  const declares = (path: string, name: string) => own(project.view.outline(path)?.definitions, name) !== undefined;

  const find = project.rememberByFolder((specifier, folder): string | undefined => {
    const [, packageName = "", name = ""] = /^(?:(.*)\.)?(.*)$/.exec(specifier) ?? [];
    project.lookups.add(moduleKey(name));
    const beside = joinPath(folder, `${name}.java`);
    if (project.has(beside) && packageOf(beside) === packageName) return beside;
    // Files with no package are often programs by themselves, unless they are in a source root.
    const candidates = filesNamed(name).filter((path) => packageName !== "" || folderOf(path).endsWith("/java"));
    return nearest(
      candidates.filter((path) => packageOf(path) === packageName),
      folder,
    );
  });

  /** A type that is not public may be in a file of another name. */
  const amongSiblings = project.rememberByFolder((name, folder): string | undefined => {
    for (const way of [Consulted.definition, Consulted.missingName]) project.lookups.add(folderKey(folder) + way);
    return [...project.filesIn(folder)].sort().find((path) => path.endsWith(".java") && declares(path, name));
  });

  const isOurs = project.remember((packageName): boolean => {
    const ending = `/${packageName.replaceAll(".", "/")}`;
    return [...project.view.paths()].some((path) => path.endsWith(".java") && `/${folderOf(path)}`.endsWith(ending));
  });

  return {
    find,
    neighbour(path, name) {
      if (!/^\p{Lu}/u.test(name)) return undefined;
      const { package: home = "", opens = [] } = project.view.outline(path) ?? {};
      for (const packageName of [home, ...opens]) {
        const found = find(packageName ? `${packageName}.${name}` : name, path);
        if (found) return found;
      }
      const sibling = /^\p{Lu}.*\p{Ll}/u.test(name) ? amongSiblings(name, path) : undefined;
      return sibling && packageOf(sibling) === home ? sibling : undefined;
    },
    mayLieOutside: (path, name) =>
      /^\p{Lu}.*\p{Ll}/u.test(name) && (project.view.outline(path)?.opens ?? []).some((opened) => !isOurs(opened)),
    placeOf(specifier, from) {
      const [packageName, home] = [specifier.replace(/\.[^.]*$/, ""), packageOf(from).replaceAll(".", "/")];
      if (!isOurs(packageName) || !folderOf(from).endsWith(home)) return undefined;
      return folderOf(from).slice(0, folderOf(from).length - home.length) + specifier.replaceAll(".", "/");
    },
    isOwnMember: (name) => /^\p{Lu}.*\p{Ll}/u.test(name) && !OFTEN_NESTED.test(name),
    rootMembers: OBJECT_METHODS,
    namesakeConstructors: true,
    inheritsOverloads: true,
    hasFixedMembers: true,
    importsMembers: true,
    generatesModules: true,
  };
}

/** Where several modules or source roots have the type, the one that shares most of the importer's path. */
function nearest(paths: string[], folder: string): string | undefined {
  const own = folder.split("/");
  const shared = (path: string): number => path.split("/").findIndex((part, at) => part !== own[at]);
  const [best, next] = paths.map((path) => ({ path, depth: shared(path) })).sort((a, b) => b.depth - a.depth);
  // Only the build knows which of two equally near ones is meant.
  return best?.depth === next?.depth ? undefined : best?.path;
}
