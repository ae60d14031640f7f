import { type EditingRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";
import { singleImports } from "../outline/editing.ts";

export const csharpEditing: EditingRules = {
  lineComment: "//",
  unit: "    ",
  blockComment: SLASH_STAR_COMMENT,
  imports: singleImports(/^(?:global )?using (?:static )?((?:\w+ = )?[\w.]+);/),
  decorators: { start: "[", sharesLine: true },
  classEnd: "}",
  aroundMember: ["class C {\n", "}"],
  // A type may be partial, or have a generic namesake.
  mayRepeat: ({ type }) => type !== "method",
};
