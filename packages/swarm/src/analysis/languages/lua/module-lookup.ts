import { ancestors, baseName, joinPath } from "../../model/paths.ts";
import { moduleKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import type { Project } from "../../resolve/project.ts";

/** Where modules are kept, below any folder above the file that requires them. `lua` is Neovim's. */
const ROOTS = ["lua", "src", "lib"];

export function luaModules(project: Project): ModuleRules {
  const find = project.rememberByFolder((specifier, folder): string | undefined => {
    const path = specifier.replaceAll(".", "/");
    project.lookups.add(moduleKey(baseName(path)));
    // From the top down, so that `require("util")` in lua/app/ is lua/util.lua before it is lua/app/util.lua.
    const places = ancestors(folder)
      .reverse()
      .flatMap((above) => [...ROOTS.map((root) => joinPath(above, root)), above])
      .map((root) => joinPath(root, path));
    if (path.startsWith(`${project.view.rootName}/`)) places.push(path.slice(path.indexOf("/") + 1));
    return places.flatMap((place) => [`${place}.lua`, `${place}/init.lua`]).find((file) => project.has(file));
  });

  return { find, hasExports: true };
}
