import { ancestors, folderOf } from "../../model/paths.ts";
import type { MoveRules } from "../../rewrite/editing-rules.ts";
import { byUsualAlias } from "./aliases.ts";

const EXTENSION = /\.[cm]?[jt]sx?$/;

export const javascriptMoves: MoveRules = {
  specifier({ path, importer, like = /\.[cm]?js$/.test(importer) ? "./any.js" : "./any" }) {
    // A package's name or another alias says what may be imported, which a relative path would get round.
    const relative = like.startsWith(".") ? relativePath(path, importer) : byUsualAlias(path, like);
    if (relative === undefined) return undefined;
    if (!EXTENSION.test(like)) return relative.replace(/(?:\/index)?(?:\.d)?\.[jt]sx?$/, "");
    return /tsx?$/.test(like) ? relative : relative.replace(/\.([cm]?)tsx?$/, ".$1js");
  },
  nameImport(specifier, { name, signature }, text) {
    if (isCommonJs(text)) return `const { ${name} } = require("${specifier}");`;
    const isType = /^(?:export )?(?:interface|type) /.test(signature);
    return `import ${isType ? "type " : ""}{ ${name} } from "${specifier}";`;
  },
  moduleImport(specifier, text) {
    const name = /\/([A-Za-z_]\w*)$/.exec(specifier.replace(EXTENSION, ""))?.[1];
    const statement = isCommonJs(text)
      ? `const ${name} = require("${specifier}");`
      : `import * as ${name} from "${specifier}";`;
    return name ? { statement, prefix: `${name}.` } : undefined;
  },
};

function relativePath(path: string, importer: string): string {
  const above = ancestors(folderOf(importer));
  const up = above.findIndex((folder) => folder === "" || path.startsWith(`${folder}/`));
  return ("../".repeat(up) || "./") + path.slice(above[up] ? above[up].length + 1 : 0);
}

function isCommonJs(text: string): boolean {
  return !/^(?:import|export) /m.test(text) && /\brequire\(|\bexports\b/.test(text);
}
