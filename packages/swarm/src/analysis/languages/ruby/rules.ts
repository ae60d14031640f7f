import { outlineRules } from "../outline/rules.ts";

const QUERY = `
(method name: (_) @name) @definition.method
(singleton_method name: (_) @name) @definition.method
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @definition.class
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @definition.module
(program
  (call !receiver method: (identifier) @verb arguments: (argument_list . (string . (string_content) @name .))) @definition.import
  (#any-of? @verb "require" "require_relative"))
`;

export const ruby = outlineRules(QUERY, {
  heads: [{ pattern: /^def\s+(self\.)?\w+[?!=]?/, ending: "() end" }],
  gaps: { structure: /\b(?:def|class|module|begin|case|do|end)\b/, quotes: `"'`, comment: /#(?!\{).*/ },
});
