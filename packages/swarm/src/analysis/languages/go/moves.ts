import { ancestors, baseName, folderOf, joinPath } from "../../model/paths.ts";
import type { MoveRules } from "../../rewrite/editing-rules.ts";

export const goMoves: MoveRules = {
  specifier({ path, packageName, importer, project }) {
    const folder = folderOf(path);
    if (folder === folderOf(importer)) return undefined;
    for (const root of ancestors(folder)) {
      const module = /^\s*module\s+"?([^\s"]+)/m.exec(project.readFile(joinPath(root, "go.mod")) ?? "")?.[1];
      if (!module) continue;
      const specifier = joinPath(module, folder.slice(root === "" ? 0 : root.length + 1));
      return nameOf(specifier) === packageName ? specifier : undefined;
    }
    return undefined;
  },
  moduleImport: (specifier) => ({
    statement: `import "${specifier}"`,
    prefix: `${nameOf(specifier)}.`,
  }),
};

function nameOf(specifier: string): string {
  return baseName(specifier.replace(/\/v\d+$/, ""));
}
