import { parse } from "smol-toml";
import { ancestors, baseName, folderOf, joinPath, stemOf } from "../../model/paths.ts";
import { Consulted, moduleKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import { dig, entriesOf, type Project, stringsOf } from "../../resolve/project.ts";

/** Begin the specifiers of `mod name;`, and of one with `#[path]`. Any other is `crate` or a crate's name. */
export const FILE_MODULE = "mod ";
export const PATH_MODULE = "path ";

/** What every module has, besides the rules' `builtins`. Projects often hide these with their own. */
const PRELUDE =
  /^(Result|ToString|ToOwned|TryFrom|TryInto|FromIterator|Extend|AsMut|Unpin|Future|IntoFuture|\w+Iterator|(size|align)_of(_val)?)$/;

export function rustModules(project: Project): ModuleRules {
  const manifest = project.remember((folder) => project.readConfig(joinPath(folder, "Cargo.toml"), parse));

  function existing(...paths: string[]): string[] {
    for (const path of paths) project.lookups.add(moduleKey(stemOf(path)));
    return paths.filter((path) => project.has(path));
  }

  /** Where a file's modules are. A crate's root, whatever its name, keeps them beside it. */
  function folderBelow(path: string): string {
    return baseName(path) === "mod.rs" || parentOf(path) === undefined ? folderOf(path) : path.replace(/\.rs$/, "");
  }

  function declared(path: string, name: string): string | undefined {
    const base = joinPath(folderBelow(path), name);
    project.lookups.add(moduleKey(baseName(name)));
    return [`${base}.rs`, `${base}/mod.rs`].find((file) => project.has(file));
  }

  const parentOf = project.remember((path): string | undefined => {
    if (/^(lib|main)\.rs$/.test(baseName(path))) return undefined;
    const own = path.replace(/(\/mod)?\.rs$/, "");
    const folder = folderOf(own);
    const roots = ["mod.rs", "lib.rs", "main.rs"].map((name) => joinPath(folder, name));
    const candidates = existing(...roots, `${folder}.rs`).filter((candidate) => candidate !== path);
    if (candidates.length < 2) return candidates[0];
    // A package with a library and a program has two roots.
    for (const candidate of candidates)
      project.lookups.add(candidate + Consulted.alias).add(candidate + Consulted.missingName);
    return (
      candidates.find((each) => Object.hasOwn(project.view.outline(each)?.aliases ?? {}, baseName(own))) ??
      candidates[0]
    );
  });

  function rootOf(path: string): string {
    const parent = parentOf(path);
    return parent === undefined ? path : rootOf(parent);
  }

  /** The folders of the crates that code in this folder can name: its own, and its dependencies by path. */
  const cratesFor = project.remember((from): Map<string, string> => {
    const folders = ancestors(from).filter((folder) => manifest(folder) !== undefined);
    const [folder] = folders;
    if (folder === undefined) return new Map();
    const config = manifest(folder);
    const workspace = folders.find((each) => dig(manifest(each), "workspace")) ?? folder;
    const inherited = dig(manifest(workspace), "workspace", "dependencies");
    const own = stringsOf(dig(config, "lib", "name") ?? dig(config, "package", "name")).map((name) => [name, folder]);
    const others = ["dependencies", "dev-dependencies", "build-dependencies"]
      .flatMap((table) => entriesOf(dig(config, table)))
      .flatMap(([name, entry]) => [
        ...stringsOf(dig(inherited, name, "path")).map((path) => [name, joinPath(workspace, path)]),
        ...stringsOf(dig(entry, "path")).map((path) => [name, joinPath(folder, path)]),
      ]);
    return new Map([...own, ...others].map(([name = "", at = ""]) => [name.replaceAll("-", "_"), at]));
  });

  function crateNamed(name: string, from: string): string | undefined {
    const folder = cratesFor(folderOf(from)).get(name);
    if (folder === undefined) return undefined;
    const [root = "src/lib.rs"] = stringsOf(dig(manifest(folder), "lib", "path"));
    return existing(joinPath(folder, root))[0];
  }

  return {
    find(specifier, from) {
      if (specifier.startsWith(FILE_MODULE)) return declared(from, specifier.slice(FILE_MODULE.length));
      if (specifier.startsWith(PATH_MODULE))
        return existing(joinPath(folderOf(from), specifier.slice(PATH_MODULE.length)))[0];
      return specifier === "crate" || specifier === "self" ? rootOf(from) : crateNamed(specifier, from);
    },
    child: (path, name) => (name === "super" ? parentOf(path) : crateNamed(name, path)),
    // `#[macro_export]` puts a macro at the crate's root, wherever it is defined.
    isImplicit: (path, name, isInside) =>
      isInside ? PRELUDE.test(name) : /^[a-z_]/.test(name) && rootOf(path) === path,
    isOwnMember: (name) => /^[.A-Z]/.test(name),
    placeOf(specifier, from) {
      if (!specifier.startsWith(FILE_MODULE)) return undefined;
      const name = specifier.slice(FILE_MODULE.length);
      // Cargo.toml or a `#[path]` above may have put this file's modules elsewhere.
      const isElsewhere = [...project.view.paths()].some(
        (path) => stemOf(path.replace(/\/mod\.rs$/, ".rs")) === baseName(name),
      );
      return isElsewhere || name.includes("#") ? undefined : joinPath(folderBelow(from), name);
    },
    methodFolders: (path) => [folderOf(path), path.replace(/\.rs$/, "")],
  };
}
