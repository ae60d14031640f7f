// Only the build knows the folders that an include is looked for in. The usual ones are tried, and then any.
import { groupBy } from "../../identity/likeness.ts";
import { ancestors, baseName, folderOf, joinPath, stemOf } from "../../model/paths.ts";
import { moduleKey } from "../../resolve/lookups.ts";
import type { ModuleRules } from "../../resolve/module-rules.ts";
import type { Project } from "../../resolve/project.ts";
import { SOURCE_FILE, STANDARD_NAMES, STD_FUNCTIONS } from "./keywords.ts";

/** Below any folder above the file. */
const INCLUDE_FOLDERS = ["include", "inc", "src", "lib", ""];
/** A project may have its own `string.h` or `time.h`, which `<…>` does not mean. */
const SYSTEM_HEADER =
  /^(?:sys\/.*|std\w+|assert|ctype|dirent|errno|error|fcntl|float|getopt|inttypes|io|limits|link|locale|malloc|math|memory|poll|process|pthread|regex|sched|search|semaphore|signal|strings?|threads|time|unistd|wchar|windows)\.h$/;
/** What a build writes, with nothing but macros in it. */
const SETTINGS_HEADER = /config|version|export/i;

export function cModules(project: Project): ModuleRules {
  const byName = project.remember(() => groupBy(project.view.paths(), baseName));

  const find = project.rememberByFolder((specifier, folder): string | undefined => {
    const isQuoted = !specifier.startsWith("<");
    const name = isQuoted ? specifier : specifier.slice(1);
    project.lookups.add(moduleKey(stemOf(name)));
    const beside = joinPath(folder, name);
    if (isQuoted && project.has(beside)) return beside;
    if (SYSTEM_HEADER.test(name) && !isQuoted) return undefined;
    const usual = ancestors(folder).flatMap((above) =>
      INCLUDE_FOLDERS.map((inner) => joinPath(inner ? joinPath(above, inner) : above, name)),
    );
    const found = usual.find((path) => project.has(path));
    if (found || SYSTEM_HEADER.test(name)) return found;
    const [only, rival] =
      byName("")
        .get(baseName(name))
        ?.filter((path) => path.endsWith(`/${name}`)) ?? [];
    return rival ? undefined : only;
  });

  return {
    find,
    namesakeConstructors: true,
    addsOverload({ kind, name }, { count, literals }, from) {
      if (from.endsWith(".c")) return false;
      // Every class can be copied. The library's functions come in by `using`, or by their arguments' namespace.
      return kind === "class"
        ? count === 1 && !literals
        : kind === "function" && STD_FUNCTIONS.has(name.replace(/.*\./, ""));
    },
    // A header may rely on what is included before it.
    mayLieOutside: (path) => !SOURCE_FILE.test(path),
    includes: {
      hidesNames: (specifier) =>
        !specifier.startsWith("<") && !SETTINGS_HEADER.test(specifier) && !SYSTEM_HEADER.test(specifier),
    },
    isImplicit: (_, name) => STANDARD_NAMES.has(name),
    placeOf(specifier, from) {
      const isOwn = !specifier.startsWith("<") && (specifier.startsWith(".") || !specifier.includes("/"));
      if (
        !isOwn ||
        SETTINGS_HEADER.test(specifier) ||
        SYSTEM_HEADER.test(specifier) ||
        byName("").has(baseName(specifier))
      )
        return undefined;
      return joinPath(folderOf(from), specifier).replace(/\.\w+$/, "");
    },
  };
}
