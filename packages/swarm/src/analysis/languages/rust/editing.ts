import { type Binding, type EditingRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";
import { lastWord, listItems } from "../../rewrite/import-bindings.ts";
import { rustMoves } from "./moves.ts";

export const rustEditing: EditingRules = {
  lineComment: "//",
  unit: "    ",
  moves: rustMoves,
  blockComment: SLASH_STAR_COMMENT,
  fileComment: /^\/\/!/,
  header: /^#!\[[^\]]*\]/,
  footer: /^#\[cfg\(test\)\]\s*mod \w+ *\{/m,
  imports: {
    statement: /^(?:pub(?:\([^)]*\))? )?use [^;]+;/,
    bindings,
    // The standard library first, and the crate's own modules last.
    group: ({ module }) => (module.startsWith("std::") ? 0 : /^(?:crate|super|self)::/.test(module) ? 2 : 1),
    onlyAtMargin: true,
  },
  decorators: { start: "#[", sharesLine: true },
  visibility: /^pub(?:\([^)]*\))? /,
  classEnd: "}",
  demoFunction: "main",
};

function bindings(code: string): Binding[] {
  const [, head, tree = ""] = /^(.*?\buse) (.*?);?$/.exec(code) ?? [];
  return (head ? usePaths(tree) : []).map((path) => ({
    module: path,
    item: "",
    local: lastWord(path).replace(/^_$/, ""),
    statement: `${head} ${path};`,
  }));
}

/** `a::{b, c::{self, d}}` is `a::b`, `a::c` and `a::c::d`. */
function usePaths(tree: string): string[] {
  const group = /([\w:]*)\{([^{}]*)\}/;
  let flat = tree;
  while (group.test(flat)) {
    flat = flat.replace(group, (_, prefix: string, list: string) =>
      listItems(list)
        .map((item) => prefix + item)
        .join(","),
    );
  }
  return listItems(flat).map((path) => path.replace(/::self\b/, ""));
}
