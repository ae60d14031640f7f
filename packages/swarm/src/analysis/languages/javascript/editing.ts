import { type Binding, type EditingRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";
import { lastWord, listItems } from "../../rewrite/import-bindings.ts";
import { javascriptMoves } from "./moves.ts";

export const javascriptEditing: EditingRules = {
  lineComment: "//",
  unit: "  ",
  moves: javascriptMoves,
  blockComment: SLASH_STAR_COMMENT,
  fileComment: /^(?:\/\/!|\/\/\/ *<|\/\/ *@(?:ts-(?:no)?check|flow))/,
  header: /^["']use [\w ]+["'];?/,
  footer: /^(?:module\.exports *=|export default \w+;?$)/m,
  imports: {
    statement:
      /^(?:import\b(?:[\s\w$*,{}]*\bfrom)? *["'][^"'\n]+["'](?: with *\{[^}]*\})?|(?:const|let|var) [\s\w$,:{}]+= *require\([^)\n]*\)[\w.]*(?=;| *(?:\n|$|\/\/)));?/,
    bindings,
    // Node's own modules first, and the project's last.
    group: ({ module }) => (module.startsWith("node:") ? 0 : module.startsWith(".") ? 2 : 1),
    plainModule: (module) => module.replace(/^node:|\.[cm]?[jt]sx?$/g, ""),
    listEnd: /\}/,
    inStyleOf,
  },
  decorators: { start: "@", sharesLine: true },
  visibility: /^export (?:default )?/,
  classEnd: "}",
  aroundMember: ["class _ {\n", "}"],
  accessor: /^(?:\w+ )*[gs]et /,
  completeDeclaration,
};

function bindings(code: string): Binding[] {
  const module = /["']([^"']+)["']/.exec(code)?.[1] ?? "";
  const [, head, before = "", list, tail] =
    /^(import type|import|export type|export|const|let|var) ?([^{"'=]*?),? ?(?:\{([^}]*)\})? ?((?:from|=) ?["'r].*)$/.exec(
      code,
    ) ?? [];
  if (!head) return [{ module, item: "", local: "", statement: code }];
  const whole = listItems(before).map((name) => ({
    module,
    item: "",
    local: head.startsWith("export") ? "" : lastWord(name),
    statement: `${head} ${name} ${tail}`,
  }));
  const named = listItems(list ?? "").map((item) => ({
    module,
    item,
    listKind: head,
    local: head.startsWith("export") ? "" : lastWord(item),
    statement: `${head} { ${item} } ${tail}`,
  }));
  return [...whole, ...named];
}

function inStyleOf(statement: string, neighbour: string): string {
  const quote = /["']/.exec(neighbour)?.[0] ?? '"';
  return statement.replace(/["']/g, quote).replace(/;?$/, neighbour.endsWith(";") ? ";" : "");
}

/** A function that is a variable's value has one declaration and one semicolon, whatever came. */
function completeDeclaration(body: string, old: string, name: string): string {
  const keyword = /^(?:export )?(?:const|let|var) /.exec(old)?.[0];
  const isValue = /^(?:async *)?(?:\(|<|function *\(|[\w$]+ *=>)/.test(body);
  const declared = !keyword
    ? body
    : isValue
      ? `${keyword}${name} = ${body}`
      : /^[\w$]+ *=/.test(body)
        ? keyword + body
        : body;
  if (!/^(?:export )?(?:const|let|var|type) /.test(declared)) return declared;
  const needsOne = old.endsWith(";") && !/\/\/.*$/.test(declared);
  return declared.replace(/;*$/, (found) => (found || needsOne ? ";" : ""));
}
