import { Head, Mark } from "../../model/facts.ts";
import { elementAt } from "../../syntax/compound-terms.ts";
import { moduleNamed, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { TOP_PACKAGE } from "./module-lookup.ts";
import { readValue } from "./values.ts";

/** Names that no source can spell, under which a method's scope keeps its class and its first parameter. */
export const CLASS = "(class)";
export const RECEIVER = "(self)";

const GROWS_LISTED = /__all__\.(extend|append)\(/;

export function assignment(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const type = tree.child(node, "type");
  const targets: Node[] = [];
  let right = node;
  for (; tree.type(right) === "assignment"; right = tree.child(right, "right")) targets.push(tree.firstChild(right));
  const declared = walk.visitType(type);
  const value = readValue(walk, right);
  noteListed(walk, node);
  for (const target of targets) assignTo(walk, target, type === NONE ? value : declared, [type, right]);
  return value;
}

/** Keeps the names in `__all__`, unless it is computed. */
export function noteListed({ tree, scope, outline }: Walk, node: Node): undefined {
  if (scope.kind !== "module" || !tree.is(tree.firstChild(node), "__all__")) return;
  const right = tree.child(node, "right");
  const items = tree.children(right);
  const isPlain =
    /^(list|tuple|expression_list)$/.test(tree.type(right)) && items.every((item) => tree.type(item) === "string");
  const isGrown = tree.mentions(GROWS_LISTED);
  const earlier = tree.type(node) === "assignment" ? [] : outline.listed;
  const names = items.map((item) => tree.source(item).slice(1, -1));
  outline.listed = isPlain && !isGrown && earlier ? [...earlier, ...names] : undefined;
}

/** `parts` are the type and the value, where the target has them to itself. */
export function assignTo(walk: Walk, target: Node, value: Term, parts: Node[] = []): Term {
  const { tree } = walk;
  const type = tree.type(target);
  if (type === "identifier") {
    assign(walk, tree.source(target), value);
    noteRebinding(walk, tree.source(target));
    if (walk.scope.isShared) declareVariable(walk, walk.scope.owner, tree.source(target), ...parts);
  } else if (/^(pattern_list|tuple|list|parenthesized)/.test(type)) {
    const items = tree.children(target);
    const isPlain = items.length > 1 && items.every((item) => !tree.type(item).includes("splat"));
    for (const [index, item] of items.entries()) {
      walk.run(() => assignTo(walk, item, isPlain ? elementAt(value, index) : UNKNOWN), item);
    }
  } else {
    const term = walk.mark(walk.visit(target), Mark.assigned);
    const owner = type === "attribute" && term.base === walk.scope.find(RECEIVER) && walk.scope.find(CLASS).step;
    if (!owner) return value;
    walk.addField(owner.slice(Head.definition.length), term.step, value);
    declareVariable(walk, owner.slice(Head.definition.length), term.step, ...parts);
  }
  return value;
}

/** `f = classmethod(f)` does what a decorator does. */
function noteRebinding({ current }: Walk, name: string): void {
  const shape = current.children.findLast((child) => child.name === name)?.shape;
  if (shape) shape.isWrapped = true;
}

export function assign(walk: Walk, name: string, value: Term): void {
  walk.bind(name, value);
  walk.narrowings.forget(name);
  // After `x = None` or `x = x or …`, what was known of it is still the best guess.
  if (!walk.scope.isShared && (value !== UNKNOWN || !walk.scope.latest?.has(name))) walk.scope.set(name, value);
}

export function importModules(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const items = tree.children(node, "name");
  const modules = items.map((item) => (tree.type(item) === "aliased_import" ? tree.firstChild(item) : item));
  walk.defineImport(node, modules.map((module) => dotted(tree, module)).join(", "), () => {
    for (const module of modules) {
      const name = dotted(tree, module);
      const term = walk.use(moduleNamed(name), module, "import");
      const alias = tree.child(tree.parent(module), "alias");
      if (alias !== NONE) walk.bind(tree.source(alias), term);
      else walk.bind(tree.source(tree.firstChild(module)), name.includes(".") ? moduleNamed(name + TOP_PACKAGE) : term);
    }
  });
}

export function importNames(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const from = tree.child(node, "module_name");
  const specifier = from === NONE ? "__future__" : dotted(tree, from);
  const module = moduleNamed(specifier);
  walk.defineImport(node, specifier, () => {
    if (tree.childOfType(node, "wildcard_import") !== NONE) walk.alias("*", walk.use(module, from, "import"));
    for (const item of tree.children(node, "name")) {
      const name = firstLeaf(tree, item);
      const term = walk.use(step(module, tree.source(name)), name, "import");
      walk.bind(tree.source(tree.lastLeaf(item)), term);
    }
  });
}

function dotted(tree: SyntaxTree, node: Node): string {
  return tree.source(node).replace(/[\s\\]/g, "");
}

export function firstLeaf(tree: SyntaxTree, node: Node): Node {
  let leaf = node;
  while (!tree.isLeaf(leaf)) leaf++;
  return leaf;
}
