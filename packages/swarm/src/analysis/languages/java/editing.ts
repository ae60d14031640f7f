import { type Binding, type EditingRules, SLASH_STAR_COMMENT } from "../../rewrite/editing-rules.ts";

export const javaEditing: EditingRules = {
  lineComment: "//",
  unit: "    ",
  blockComment: SLASH_STAR_COMMENT,
  header: /^package [\w.]+;/,
  imports: {
    statement: /^import +(?:static +)?[\p{ID_Continue}$.]+\*?;/u,
    bindings,
    group: ({ statement }) => (statement.startsWith("import static") ? 0 : 1),
    dropsHeader: true,
  },
  moves: {
    specifier: ({ packageName }) => packageName,
    moduleImport: (specifier) => ({ prefix: `${specifier}.` }),
    nameImport: (specifier, { name }) => `import ${specifier}.${name};`,
    nameInModule: (specifier, name) => `${specifier}.${name}`,
  },
  decorators: { start: "@", sharesLine: true },
  visibility: /^(?:public|protected|private) /,
  classEnd: "}",
  aroundMember: ["class _C {\n", "}"],
  demoFunction: "main",
  mayRepeat: ({ name }) => name.startsWith("new "),
};

function bindings(statement: string): Binding[] {
  const [, isStatic, module, name = ""] = /^import (static )?(\S*?([^.\s;]+)) ?;?$/.exec(statement) ?? [];
  // Static imports from several classes may bring in one name.
  return module ? [{ module, item: "", local: name === "*" || isStatic ? "" : name, statement }] : [];
}
