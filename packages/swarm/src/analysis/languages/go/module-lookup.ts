import { ancestors, baseName, folderOf, joinPath } from "../../model/paths.ts";
import { Consulted, folderKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import type { Project } from "../../resolve/project.ts";

/** An import path, and the folder that it and the paths below it lead to. */
type Mount = [prefix: string, folder: string];

export function goModules(project: Project): ModuleRules {
  function read(folder: string, name: string): string {
    const text = project.readConfig(joinPath(folder, name), (whole) => whole.replace(/\/\/.*|"/g, ""));
    return typeof text === "string" ? text : "";
  }

  /** A module's own path, and those that it replaces with folders. */
  function mountsIn(folder: string): Mount[] {
    const text = read(folder, "go.mod");
    const name = /^\s*module\s+(\S+)/m.exec(text)?.[1];
    const replaced = [...text.matchAll(/(\S+)(?:[ \t]+v\d\S*)?[ \t]*=>\s*(\.\S*)/g)];
    const mounts = replaced.map(([, prefix = "", to = ""]): Mount => [prefix, joinPath(folder, to)]);
    // The standard library's packages have no prefix.
    return name === undefined ? [] : [[name === "std" ? "" : name, folder], ...mounts];
  }

  const mountsFor = project.remember((folder): Mount[] => {
    const used = read(folder, "go.work").match(/(?<=\s)\.\S*/g) ?? [];
    const [, above] = ancestors(folder);
    const own = [folder, ...used.map((path) => joinPath(folder, path))].flatMap(mountsIn);
    return [...own, ...(above === undefined ? [] : mountsFor(above))].sort(([a], [b]) => b.length - a.length);
  });

  /** The file that stands for a package: one named after it if there is one, and never a test or a script. */
  const packageAt = project.remember((folder): string | undefined => {
    project.lookups.add(folderKey(folder) + Consulted.definition);
    const files = [...project.filesIn(folder)].filter((path) => /(?<!_test)\.go$/.test(path)).sort();
    const named = joinPath(folder, `${baseName(folder)}.go`);
    const ranked = files.includes(named) ? [named, ...files] : files;
    return ranked.find((path) => project.view.outline(path)?.package !== "main");
  });

  return {
    find(specifier, from) {
      for (const [prefix, folder] of mountsFor(folderOf(from))) {
        if (prefix !== "" && specifier !== prefix && !specifier.startsWith(`${prefix}/`)) continue;
        const found = packageAt(joinPath(folder, specifier.slice(prefix.length).replace(/^\//, "")));
        if (found) return found;
      }
      return undefined;
    },
    isImplicit: (_path, name, isInside) => isInside && /^(min|max|clear)$/.test(name),
    sharesFolder: true,
  };
}
