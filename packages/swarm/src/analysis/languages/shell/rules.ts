import { outlineRules } from "../outline/rules.ts";

export const shell = outlineRules("(function_definition name: (word) @name) @definition.function", {
  heads: [{ pattern: /^(function\s+[\w:.-]+|[\w:.-]+(?=\s*\(\)))/, ending: "() { :; }" }],
  gaps: { structure: /\b(?:function|if|then|fi|do|done|case|esac)\b/, quotes: `"'`, comment: /(?<!\S)#.*/ },
});
