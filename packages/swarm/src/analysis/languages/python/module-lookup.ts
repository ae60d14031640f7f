import { parse } from "smol-toml";
import { ancestors, baseName, folderOf, joinPath } from "../../model/paths.ts";
import { folderNameKey, moduleKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import { dig, entriesOf, type Project, stringsOf } from "../../resolve/project.ts";
import { workspaceMembers } from "../workspace-members.ts";

/** After `a.b.c`, asks for the package `a` that it lies in, as `import a.b.c` binds it. */
export const TOP_PACKAGE = "^";

/** The built-in names that a project is apt to have had its own version of. */
const BUILT_IN =
  /^(aiter|anext|ascii|bin|breakpoint|compile|exit|help|oct|pow|quit|_|(Base)?ExceptionGroup|(Timeout|Connection\w*|Permission|FileNotFound|FileExists|ModuleNotFound|Recursion|BrokenPipe|Interrupted|BlockingIO|IO|Lookup)Error|(Resource|Encoding|Deprecation)Warning|StopAsyncIteration)$/;
/** By custom, the names of modules that are compiled or generated. */
const BUILT_MODULE = /^_|_pb2(_grpc)?$/;

const ENDINGS = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

export function pythonModules(project: Project): ModuleRules {
  /** A namespace package has no `__init__.py`, so we key it by that missing path. */
  function moduleAt(path: string, orNamespace: boolean): string | undefined {
    project.lookups.add(moduleKey(baseName(path)));
    const file = ENDINGS.map((ending) => (path + ending).replace(/^\//, "")).find((each) => project.has(each));
    if (file || !orNamespace) return file;
    project.lookups.add(folderNameKey(baseName(path)));
    const hasModules = [...project.filesIn(path)].some((each) => each.endsWith(".py"));
    return hasModules ? joinPath(path, "__init__.py") : undefined;
  }

  /** The folders that a pyproject.toml puts on the path, its workspace's among them. */
  const configuredRoots = project.remember((folder): string[] => {
    const tool = dig(project.readConfig(joinPath(folder, "pyproject.toml"), parse), "tool");
    const members = workspaceMembers(project, folder, stringsOf(dig(tool, "uv", "workspace", "members"))).flatMap(
      (member) => [member, joinPath(member, "src")],
    );
    const named = [
      dig(tool, "pytest", "ini_options", "pythonpath"),
      dig(tool, "setuptools", "package-dir", ""),
      dig(tool, "setuptools", "packages", "find", "where"),
      dig(tool, "pyright", "extraPaths"),
      ...entriesOf(dig(tool, "poetry", "packages")).map(([, entry]) => dig(entry, "from")),
    ];
    return [...named.flatMap(stringsOf).map((path) => joinPath(folder, path)), ...members];
  });

  /** Where an absolute import in this folder may start, nearest first. A package's own folder is not such a place. */
  const rootsOf = project.remember((folder): string[] => {
    const roots = ancestors(folder).flatMap((above) => {
      if (above !== "") project.lookups.add(moduleKey(baseName(above)));
      if (project.has(joinPath(above, "__init__.py"))) return [];
      return [above, joinPath(above, "src"), ...configuredRoots(above)];
    });
    return [...new Set([...roots, "", "lib"])];
  });

  function findAbsolute(name: string, folder: string): string | undefined {
    const path = name.replaceAll(".", "/");
    const places = rootsOf(folder).map((root) => joinPath(root, path));
    // The root itself may be a package.
    const [top, ...rest] = path.split("/");
    if (top === project.view.rootName && project.has("__init__.py")) places.push(rest.join("/"));
    for (const orNamespace of [false, true]) {
      for (const place of places) {
        const found = moduleAt(place, orNamespace);
        if (found) return found;
      }
    }
    return undefined;
  }

  function findTopPackage(name: string, folder: string): string | undefined {
    const [top = "", ...rest] = name.split(".");
    const inner = findAbsolute(name, folder);
    if (!inner) return findAbsolute(top, folder);
    const levels = rest.length - (baseName(inner).startsWith("__init__.") ? 0 : 1);
    return joinPath(ancestors(folderOf(inner))[levels] ?? "", "__init__.py");
  }

  const find = project.rememberByFolder((specifier, folder): string | undefined => {
    if (specifier.endsWith(TOP_PACKAGE)) return findTopPackage(specifier.slice(0, -1), folder);
    const name = specifier.replace(/^\.+/, "");
    if (name === specifier) return findAbsolute(name, folder);
    const base = ancestors(folder)[specifier.length - name.length - 1];
    if (base === undefined) return undefined;
    return name ? moduleAt(joinPath(base, name.replaceAll(".", "/")), true) : joinPath(base, "__init__.py");
  });

  const submodule = project.remember((path) => moduleAt(path, true));

  return {
    find,
    child(path, name, isBound) {
      if (!/__init__\.pyi?$/.test(path)) return undefined;
      const folder = joinPath(folderOf(path), name);
      // An unbound name may be a namespace package that holds only other packages.
      return submodule(folder) ?? (isBound ? undefined : joinPath(folder, "__init__.py"));
    },
    isImplicit: (path, name, isInside) =>
      /^__(?!version|all)\w+__$/.test(name) ||
      (isInside
        ? BUILT_IN.test(name)
        : project.has(`${path}i`) || (path.endsWith("__init__.py") && BUILT_MODULE.test(name))),
    isOwnMember: (name) => /^[A-Z][A-Z\d_]*$/.test(name),
    placeOf(specifier, from) {
      const name = specifier.replace(/^\.+/, "");
      const base = name === specifier ? undefined : ancestors(folderOf(from))[specifier.length - name.length - 1];
      const parts = name.split(".");
      if (base === undefined || parts.some((part) => BUILT_MODULE.test(part))) return undefined;
      // A module that is no package can only have made its submodules as it ran, as `six.moves` is made.
      const stems = parts.map((_, at) => joinPath(base, parts.slice(0, at + 1).join("/")));
      return stems.some((stem) => project.has(`${stem}.py`)) ? undefined : stems.at(-1);
    },
    isPrivate: (name) => name.startsWith("_"),
    constructors: ["__init__", "__new__"],
  };
}
