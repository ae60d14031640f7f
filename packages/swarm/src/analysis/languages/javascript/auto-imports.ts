// What Nuxt and the unplugin packages give a file with no import, as they do by default.
import { ancestors, folderOf } from "../../model/paths.ts";
import { moduleKey } from "../../resolve/lookups.ts";
import { dig, type Project } from "../../resolve/project.ts";
import { kebabCase, pascalCase } from "../markup-names.ts";

/** Composables, and Vue's own functions. */
const SUPPLIED =
  /^((use|on|define)[A-Z]|watch|(to(Refs?|Value|Raw)|(shallowR|r)e(f|active)|computed|nextTick|provide|inject|unref)$)/;
const COMPONENT_PATH = /^(?:src\/|app\/)?components\/(.*?)(?:\/index)?(?:\.(?:client|server|global))?\.vue$/;

/** `manifest` reads a folder's package.json. */
export function autoImports(project: Project, manifest: (folder: string) => unknown) {
  const dependsOn = (folder: string, name: string): boolean =>
    ["dependencies", "devDependencies"].some((list) => dig(manifest(folder), list, name));
  const packageWith = (from: string, ...names: string[]): string | undefined =>
    ancestors(from).find((folder) => names.some((name) => dependsOn(folder, name)));

  /** The components of a package, by the name of their tag. */
  const componentsOf = project.remember((root): Map<string, string> => {
    const prefix = root && `${root}/`;
    const isNuxt = dependsOn(root, "nuxt");
    const paths = [...project.view.paths()].filter((path) => path.startsWith(prefix)).sort();
    return new Map(
      paths.flatMap((path): [string, string][] => {
        const parts = COMPONENT_PATH.exec(path.slice(prefix.length))?.[1]?.split("/").map(pascalCase);
        return parts ? [[isNuxt ? parts.reduce(withFolder) : (parts.at(-1) ?? ""), path]] : [];
      }),
    );
  });

  return {
    supplies: (path: string, name: string): boolean =>
      SUPPLIED.test(name) && packageWith(folderOf(path), "nuxt", "unplugin-auto-import") !== undefined,

    findComponent(tag: string, from: string): string | undefined {
      const root = packageWith(from, "nuxt", "unplugin-vue-components");
      if (root === undefined) return undefined;
      const name = pascalCase(tag);
      // Its file is named by some last words of the tag.
      for (const { index } of name.matchAll(/[A-Z]/g)) {
        for (const stem of [name.slice(index), kebabCase(name.slice(index))]) project.lookups.add(moduleKey(stem));
      }
      const components = componentsOf(root);
      return components.get(name) ?? components.get(name.replace(/^Lazy/, ""));
    },
  };
}

/** Nuxt puts a component's folders before its name, unless the name starts with them. */
function withFolder(folders: string, name: string): string {
  const repeated = [...folders.matchAll(/[A-Z]/g)].find(({ index }) =>
    `${kebabCase(name)}-`.startsWith(`${kebabCase(folders.slice(index))}-`),
  );
  return folders.slice(0, repeated?.index) + name;
}
