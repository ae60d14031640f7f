import type { EditingRules } from "../../rewrite/editing-rules.ts";

/** For a file of which Remora knows no syntax. It takes the comments of most languages for comments. */
export const anyEditing: EditingRules = {
  lineComment: "#",
  unit: "  ",
  blockComment: /^(?:\/\*[\s\S]*?\*\/|(?:\/\/|--).*)/,
  mayRepeat: () => true,
};
