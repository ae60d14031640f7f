import type { Binding, EditingRules } from "../../rewrite/editing-rules.ts";
import { lastWord, listItems } from "../../rewrite/import-bindings.ts";
import { indentationErrors } from "./indentation.ts";
import { keywordArguments } from "./keyword-arguments.ts";
import { pythonMoves } from "./moves.ts";

export const pythonEditing: EditingRules = {
  exportList: /^__all__\b[^=\n]*=\s*[[(](?:#.*|[^\])#])*/gm,
  lineComment: "#",
  unit: "    ",
  moves: pythonMoves,
  fileComment: /^#.*coding[:=]/,
  header: /^[ru]?(?:"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*')/i,
  footer: /^if __name__ *==/m,
  imports: {
    statement: /^(?:from [\w.]+ import *\([^)]*\)|(?:from [\w.]+ )?import (?:\\\n|[^\n#;])*[^\s#;])/,
    bindings,
    group,
    listEnd: /\)?$/,
  },
  decorators: { start: "@", exclusive: /^@(?:staticmethod|classmethod|property)$/ },
  topGap: { breaks: "\n\n\n", above: /^(?:def|class|async|@)/ },
  beforeDocstring: /:[ \t]*(#.*)?\n\s*$/,
  // A decorator may make it an overload, or a property's setter.
  mayRepeat: ({ signature, isTest, start, headStart }) =>
    !isTest && headStart > start && /^(async )?def /.test(signature),
  keywordArguments,
  indentationErrors,
};

function bindings(code: string): Binding[] {
  const [, module, list = ""] = /^(?:from (\S+) )?import ?\(?([^)]*)/.exec(code) ?? [];
  return listItems(list).map((item) =>
    module
      ? { module, item, local: lastWord(item), statement: `from ${module} import ${item}` }
      : {
          module: item.split(" ")[0] ?? "",
          item: "",
          local: /\.\w+$/.test(item) ? "" : lastWord(item),
          statement: `import ${item}`,
        },
  );
}

/** `__future__` first, then `import`, then `from`, and relative imports last. */
function group({ module, statement }: Binding): number {
  if (module === "__future__") return 0;
  if (module.startsWith(".")) return 3;
  return statement.startsWith("from") ? 2 : 1;
}
