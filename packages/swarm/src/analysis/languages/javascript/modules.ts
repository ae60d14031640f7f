import { EXPORTS } from "../../model/facts.ts";
import type { Handler } from "../../syntax/rules.ts";
import { moduleNamed, qualify, step, type Term } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { keyName } from "./keys.ts";

export const moduleHandlers: Record<string, Handler> = {
  import_statement(walk, node) {
    const { tree } = walk;
    const required = tree.childOfType(node, "import_require_clause");
    const source = tree.child(required === NONE ? node : required, "source");
    const specifier = keyName(tree, source);
    const module = moduleNamed(specifier);
    const bind = (name: string, term: Term): void => {
      walk.bind(name, term);
      declareVariable(walk, "", name);
    };
    walk.defineImport(node, specifier, () => {
      const parts = tree.children(tree.childOfType(node, "import_clause"));
      if (parts.length === 0) walk.use(module, source, "import");
      if (required !== NONE) walk.bind(tree.source(tree.firstChild(required)), module);
      for (const part of parts) {
        const name = tree.lastLeaf(part);
        if (tree.type(part) === "named_imports") {
          for (const [local, term] of readSpecifiers(walk, part, module)) bind(local, term);
        } else bind(tree.source(name), walk.use(name === part ? step(module, "default") : module, name, "import"));
      }
    });
  },

  export_statement(walk, node) {
    const { tree } = walk;
    const source = tree.child(node, "source");
    const clause = tree.childOfType(node, "export_clause");
    const exportAs = (name: string, term: Term) => walk.alias(qualify(exportsOf(walk), name), term);
    if (source !== NONE) {
      const module = moduleNamed(keyName(tree, source));
      return walk.defineImport(node, keyName(tree, source), () => {
        for (const [name, term] of readSpecifiers(walk, clause, module)) exportAs(name, term);
        if (clause !== NONE) return;
        const namespace = tree.childOfType(node, "namespace_export");
        exportAs(namespace === NONE ? "*" : keyName(tree, tree.first(namespace)), walk.use(module, source, "import"));
      });
    }
    for (const [name, term] of readSpecifiers(walk, clause, undefined)) exportAs(name, term);
    walk.visitField(node, "declaration");
    if (tree.hasToken(node, "=")) walk.alias(EXPORTS, walk.visit(tree.first(node)));
    else if (tree.child(node, "value") !== NONE) exportAs("default", walk.visitField(node, "value"));
  },

  import_alias(walk, node) {
    const [name = NONE, value = NONE] = walk.tree.children(node);
    declare(walk, node, walk.tree.source(name), walk.visit(value));
  },
};

/** Reads `{ a, b as c }`, and returns the new names. Without a module, the old ones are this file's. */
function readSpecifiers(walk: Walk, list: Node, module: Term | undefined): [name: string, term: Term][] {
  const { tree } = walk;
  return tree.children(list).map((item) => {
    const name = tree.child(item, "name");
    const alias = tree.child(item, "alias");
    const term = module ? step(module, keyName(tree, name)) : walk.scope.findHoisted(tree.source(name));
    return [keyName(tree, alias === NONE ? name : alias), walk.use(term, name, "import")];
  });
}

/** Binds a declared name, and exports it if its declaration says so. */
export function declare(walk: Walk, node: Node, name: string, term: Term): void {
  walk.bindDefinition(name, term);
  exportName(walk, node, name, term);
}

export function exportName(walk: Walk, declaration: Node, name: string, term: Term): void {
  const { tree } = walk;
  let parent = tree.parent(declaration);
  if (tree.type(parent) === "ambient_declaration") parent = tree.parent(parent);
  if (tree.type(parent) !== "export_statement") return;
  const key = qualify(exportsOf(walk), tree.hasToken(parent, "default") ? "default" : name);
  // Inside a namespace, a definition is already known by that name.
  if (term.step.slice(1) !== key) walk.alias(key, term);
}

/** Inside a TypeScript namespace, `export` makes a member of that. */
function exportsOf(walk: Walk): string {
  return walk.owner || EXPORTS;
}

/** The module of `require("x")` or `import("x")`. */
export function requiredModule(tree: SyntaxTree, call: Node): Term | undefined {
  if (!tree.is(tree.firstChild(call), "require") && !tree.is(tree.firstChild(call), "import")) return undefined;
  const source = tree.first(tree.child(call, "arguments"));
  return tree.type(source) === "string" ? moduleNamed(keyName(tree, source)) : undefined;
}

/** The specifier, if a value is `require("x")` or a member of it. */
export function requiredBy(tree: SyntaxTree, value: Node): string | undefined {
  let node = value;
  while (tree.type(node) === "member_expression") node++;
  if (tree.type(node) !== "call_expression" || !tree.is(tree.firstChild(node), "require")) return undefined;
  return requiredModule(tree, node)?.step.slice(1);
}
