import type { EditingRules } from "../../rewrite/editing-rules.ts";

export const shellEditing: EditingRules = {
  lineComment: "#",
  unit: "  ",
  footer: /^main(?: "\$@")?$/m,
};
