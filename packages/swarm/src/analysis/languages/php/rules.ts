import { outlineRules } from "../outline/rules.ts";

const QUERY = `
(function_definition name: (name) @name) @definition.function
(method_declaration name: (name) @name) @definition.method
(class_declaration name: (name) @name) @definition.class
(interface_declaration name: (name) @name) @definition.interface
(trait_declaration name: (name) @name) @definition.trait
(enum_declaration name: (name) @name) @definition.enum
(namespace_use_declaration [(namespace_use_clause [(name) (qualified_name)] @name) (namespace_name) @name]) @definition.import
`;

export const php = outlineRules(QUERY, {
  heads: [
    {
      pattern: /^((public|protected|private|static|final)\s+)*function\s+&?\w+/,
      ending: "() {}",
      around: ["<?php class C {\n", "\n}"],
    },
  ],
  gaps: {
    structure: /\b(?:function|class|interface|trait)\b/,
    quotes: `"'`,
    comment: /\/\*[\s\S]*?\*\/|(?:\/\/|#(?!\[)).*/,
  },
});
