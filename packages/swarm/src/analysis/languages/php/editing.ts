import { type EditingRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";
import { singleImports } from "../outline/editing.ts";

export const phpEditing: EditingRules = {
  lineComment: "//",
  unit: "    ",
  blockComment: SLASH_STAR_COMMENT,
  codeStart: "<?php\n",
  header: /^(?:<\?php\b|declare *\([^)]*\);|namespace [\w\\]+;)/,
  footer: /^\?>\s*$(?![\s\S])/m,
  // Without a backslash, it may be a class's use of a trait.
  imports: { ...singleImports(/^use ((?:function |const )?\w*\\[\w\\]+(?: as \w+)?);/), dropsHeader: true },
  decorators: { start: "#[", sharesLine: true },
  visibility: /^(?:public|protected|private) /,
  withoutVisibility: /^(?:abstract|final|static) /,
  classEnd: "}",
  aroundMember: ["<?php class C {\n", "}"],
};
