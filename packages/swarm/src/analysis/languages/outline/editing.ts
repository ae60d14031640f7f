import type { EditingRules, ImportRules } from "../../rewrite/editing-rules.ts";

/** For a file of which Remora knows no syntax. It takes the comments of most languages for comments. */
export const anyEditing: EditingRules = {
  lineComment: "#",
  unit: "  ",
  blockComment: /^(?:\/\*[\s\S]*?\*\/|(?:\/\/|--).*)/,
  classEnd: /(?:\}|\bend)(?=;?$)/,
  mayRepeat: () => true,
};

/** For imports that bring in one thing each. The first group of `statement` is that thing. */
export function singleImports(statement: RegExp): ImportRules {
  return {
    statement,
    bindings(code) {
      const module = statement.exec(code)?.[1];
      return module ? [{ module, item: "", local: "", statement: code }] : [];
    },
  };
}
