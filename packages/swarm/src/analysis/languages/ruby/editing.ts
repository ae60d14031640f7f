import type { EditingRules } from "../../rewrite/editing-rules.ts";
import { singleImports } from "../outline/editing.ts";

export const rubyEditing: EditingRules = {
  lineComment: "#",
  unit: "  ",
  fileComment: /^# *(?:frozen_string_literal|encoding|typed):/,
  footer: /^(?:__END__$|if (?:__FILE__|\$0|\$PROGRAM_NAME) ==)/m,
  imports: singleImports(/^(require(?:_relative)?[ (]["'][^"'\n]+)["']\)?(?= *(?:\n|$|#))/),
  classEnd: "end",
  // A class can be opened again, and its own methods may have the names of its instances'.
  mayRepeat: ({ type, signature }) => type === "class" || signature.startsWith("def self."),
};
