// One set of rules for both grammars, since that of C++ extends that of C.
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import { Role } from "../../syntax/tokens.ts";
import { aliasDeclaration, declaration, namespace, record, template, typedef, using } from "./declarations.ts";
import { expressionHandlers } from "./expressions.ts";
import { fileOf } from "./file-state.ts";
import { functionDefinition, parameter } from "./functions.ts";
import { maskPreprocessor } from "./mask.ts";
import { include, macro, readHidden } from "./preprocessor.ts";

export const cRules: LanguageRules = {
  topLevel: "module",
  testFile: /(?:^|\/)(?:tests?\/|test[_-]?[^/]*$)|[_-](?:unit)?tests?\.\w+$/,
  mask: maskPreprocessor,
  heads: [
    {
      pattern: /^(?!(?:else|return|typedef|case)\b)(?:[\w:<>]+[ \t*&]+)+[\w:~]+(?=\s*\((?!.*;$))/,
      ending: "() {}",
      topLevelOnly: true,
    },
  ],
  gaps: { structure: /^(?:typedef|namespace)\b|^#.*|\)[ \t]*\{/, quotes: '"', comment: /\/\/.*|\/\*[\s\S]*?\*\// },
  builtins: new Set(),
  comments: ["comment"],
  tokens: {
    groups: words("binary_expression unary_expression call_expression"),
    strings: ["string_literal", "raw_string_literal"],
    contents: ["string_content", "raw_string_content"],
    numbers: ["number_literal"],
    special: ["preproc_arg"],
    roleOf: () => Role.prose,
  },
  handlers: {
    ...each("translation_unit ERROR", (walk, node) => {
      walk.visitChildren(node);
      if (walk.tree.parent(node) >= 0) return;
      for (const read of fileOf(walk).prototypes) read();
      readHidden(walk);
    }),
    preproc_include: include,
    preproc_def: macro,
    function_definition: functionDefinition,
    ...each("declaration field_declaration", declaration),
    ...each("parameter_declaration optional_parameter_declaration variadic_parameter_declaration", parameter),
    type_definition: typedef,
    alias_declaration: aliasDeclaration,
    ...each("struct_specifier union_specifier class_specifier enum_specifier", record),
    template_declaration: template,
    namespace_definition: namespace,
    ...each("using_declaration namespace_alias_definition", using),
    // A friend that is only declared is defined elsewhere, and belongs to no class.
    friend_declaration(walk, node) {
      const friend = walk.tree.first(node);
      if (walk.tree.type(friend) !== "declaration") walk.visit(friend);
    },
    ...each(
      "compound_statement for_statement if_statement while_statement switch_statement catch_clause lambda_expression",
      (walk, node) => walk.inScope("block", () => walk.visitChildren(node)),
    ),
    ...expressionHandlers,
  },
};
