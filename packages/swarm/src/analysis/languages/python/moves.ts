import { ancestors, folderOf, joinPath } from "../../model/paths.ts";
import type { MoveRules } from "../../rewrite/editing-rules.ts";

export const pythonMoves: MoveRules = {
  specifier({ path, importer, like, project }) {
    const module = path.replace(/(?:\/?__init__)?\.pyi?$/, "");
    const isPackage = (folder: string) => project.filesIn(folder).includes(joinPath(folder, "__init__.py"));
    const dotted = (root: string) => module.slice(root === "" ? 0 : root.length + 1).replaceAll("/", ".");
    const above = ancestors(folderOf(importer));
    const shared = above.findIndex((folder) => folder === "" || `${module}/`.startsWith(`${folder}/`));
    const base = above[shared] ?? "";
    if (like?.startsWith(".") && (shared === 0 || isPackage(base))) return ".".repeat(shared + 1) + dotted(base);
    const folders = ancestors(folderOf(path));
    const top = folders.findLastIndex(isPackage);
    return dotted(top >= 0 ? (folders[top + 1] ?? "") : /^src\//.test(path) ? "src" : isPackage(base) ? "" : base);
  },
  nameImport: (specifier, { name }) => `from ${specifier} import ${name}`,
  moduleImport(specifier) {
    const name = specifier.replace(/.*\./, "");
    return name ? { statement: aliasedImport(specifier, name), prefix: `${name}.` } : undefined;
  },
  aliasedImport,
};

function aliasedImport(specifier: string, local: string): string {
  const [, parent = "", name = ""] = /^(.*?)(\w*)$/.exec(specifier) ?? [];
  const item = name === local ? name : `${name} as ${local}`;
  return parent ? `from ${parent.replace(/(?<=\w)\.$/, "")} import ${item}` : `import ${item}`;
}
