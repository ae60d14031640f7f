import { outlineRules } from "../outline/rules.ts";

const QUERY = `
(class_declaration name: (identifier) @name) @definition.class
(record_declaration name: (identifier) @name) @definition.class
(struct_declaration name: (identifier) @name) @definition.struct
(interface_declaration name: (identifier) @name) @definition.interface
(enum_declaration name: (identifier) @name) @definition.enum
(delegate_declaration name: (identifier) @name) @definition.type
(method_declaration name: (identifier) @name parameters: (_) @parameters) @definition.method
(constructor_declaration name: (identifier) @name parameters: (_) @parameters) @definition.method
(destructor_declaration name: (identifier) @name) @definition.method
(operator_declaration operator: _ @name parameters: (_) @parameters) @definition.method
(conversion_operator_declaration type: (_) @name parameters: (_) @parameters) @definition.method
(local_function_statement name: (identifier) @name) @definition.function
(using_directive [(identifier) (qualified_name)] @name) @definition.import
`;

export const csharp = outlineRules(QUERY, {
  heads: [
    {
      pattern: /^(public|protected|private|internal|static)\s(?!.*\b(class|record|struct|delegate)\b)[^=(]*\w(?=\()/,
      ending: "() {}",
      around: ["class C {\n", "\n}"],
    },
  ],
  gaps: {
    structure: /\b(?:class|struct|interface|namespace)\b/,
    quotes: `"'`,
    comment: /\/\*[\s\S]*?\*\/|\/\/.*/,
  },
});
