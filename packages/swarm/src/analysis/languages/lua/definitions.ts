import { Head, Mark, Step } from "../../model/facts.ts";
import type { Parameter, Shape } from "../../model/signatures.ts";
import { firstOf, parameterOf } from "../../syntax/compound-terms.ts";
import { head, instanceOf, OUTSIDE, qualify, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable, MAX_KEYS } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { annotatedParameters, annotatedType, annotationsOn, nameTable } from "./luacats.ts";

/** Gives one value to a name or to a table's field. A function so named is a construct, and a table a namespace. */
export function assign(walk: Walk, whole: Node, target: Node, value: Node, isLocal: boolean): void {
  const { tree } = walk;
  const isFunction = tree.type(value).startsWith("function_de");
  const isName = tree.type(target) === "identifier";
  const nameNode = isName ? target : (tree.children(target)[1] ?? NONE);
  const name = tree.type(target) === "bracket_index_expression" ? stringOf(tree, nameNode) : tree.source(nameNode);
  const isTop = walk.scope.nearest("function").parent === undefined;
  const isTable = isTop && tree.type(value) === "table_constructor";
  // Inside a function, only a function's definition is taken to add to a table.
  const owner =
    isName || !name || !(isTop || isFunction)
      ? undefined
      : tableNamed(walk, tree.firstChild(target), isFunction && isTop);

  let term: Term;
  if (name && isFunction && (isName || owner !== undefined || whole === value)) {
    if (isLocal) walk.scope.set(name, head(Head.entry + qualify(walk.owner, name)));
    term = defineFunction(walk, value, {
      name,
      nameNode,
      whole,
      owner: owner ?? (isName ? undefined : qualify(walk.owner, tree.source(tree.firstChild(target)))),
    });
  } else if (name && isTable && (isName || owner !== undefined)) {
    const qualifiedName = qualify(owner ?? walk.owner, name);
    walk.inNamespace(qualifiedName, () => readTable(walk, value, qualifiedName, qualifiedName));
    term = head(Head.entry + qualifiedName);
    nameTable(walk, annotationsOn(walk, whole), term);
  } else {
    const field = isName ? UNKNOWN : walk.mark(walk.visit(target), Mark.assigned);
    // A declaration whose name is still being typed would only come back here.
    term = (tree.type(value) === "function_declaration" ? readFunction(walk, value) : walk.visit(value)) ?? UNKNOWN;
    const declared = annotatedType(walk, annotationsOn(walk, whole), "type");
    if (declared !== UNKNOWN) term = firstOf([declared, term]);
    if (owner !== undefined && name === "__index") walk.addType(owner, term);
    else if (owner !== undefined) walk.alias(qualify(owner, name), term);
    else setField(walk, field, term, value);
  }
  if (!isFunction && (owner !== undefined || (isLocal && !walk.scope.parent)))
    declareVariable(walk, owner ?? "", name, value);

  if (isLocal) walk.scope.set(name, term);
  else if (isName) rebind(walk, name, term);
}

/** Notes what is assigned, anywhere, to a table of this file or to an instance of one. */
export function setField(walk: Walk, field: Term, term: Term, value: Node): void {
  const isOfInstance = field.base?.step === Step.instance;
  const holder = isOfInstance ? field.base?.base : field.base;
  if (holder?.length !== 1 || holder.scope || !holder.step.startsWith(Head.entry)) return;
  const owner = holder.step.slice(Head.entry.length);
  if (field.step === Step.element) walk.outline.dynamic.add(owner);
  else {
    walk.addField(owner, field.step, isOfInstance ? term : UNKNOWN);
    if (isOfInstance) declareVariable(walk, owner, field.step, value);
  }
}

function rebind(walk: Walk, name: string, term: Term): void {
  const holder = walk.scope.holderOf(name);
  if (!holder?.latest?.has(name)) (holder ?? walk.scope.nearest("module")).hoist(name, term);
  else if (term !== UNKNOWN) holder.set(name, term);
}

/** The qualified name of the table that `a.b` is. With `orNew`, one that came from elsewhere becomes this file's. */
function tableNamed(walk: Walk, node: Node, orNew: boolean): string | undefined {
  const { tree } = walk;
  const [root = "", ...rest] = tree.source(node).match(/[^.[\]"']+/g) ?? [];
  if (!/^\w+(\.\w+|\[["'][^"']+["']\])*$/.test(tree.source(node))) return undefined;
  const holder = walk.scope.holderOf(root);
  const term = holder?.latest?.get(root) ?? holder?.hoisted?.get(root);
  let name = term?.length === 1 && term.step.startsWith(Head.entry) ? term.step.slice(1) : undefined;
  if (name === undefined) {
    if (!orNew) return undefined;
    name = root;
    if (term) walk.addType(name, term);
    (holder ?? walk.scope.nearest("module")).hoist(root, head(Head.entry + name), true);
    holder?.latest?.delete(root);
  }
  const names = [name, ...rest].map((_, index, parts) => parts.slice(0, index + 1).join("."));
  if (orNew) for (const each of names) walk.inNamespace(each, () => undefined);
  return names.at(-1);
}

/** Its functions are named after `owner`, and its fields can be reached through `holder`. */
export function readTable(walk: Walk, table: Node, owner: string, holder: string): undefined {
  const { tree } = walk;
  const fields = tree.children(table);
  const isData = fields.length > MAX_KEYS;
  for (const field of fields) {
    const name = keyOf(tree, field);
    if (isData || tree.is(tree.firstChild(field), "[")) walk.table.dynamic.add(holder);
    const value = tree.child(field, "value");
    const qualifiedName = qualify(owner, name);
    let term: Term;
    if (name && tree.type(value) === "function_definition") {
      term = defineFunction(walk, value, { name, nameNode: tree.firstChild(field), whole: field, owner });
    } else if (name && tree.type(value) === "table_constructor" && tree.source(value).includes("function")) {
      term = walk.inNamespace(qualifiedName, () =>
        walk.run(() => readTable(walk, value, qualifiedName, qualifiedName), value),
      );
    } else {
      term = name ? walk.visit(value) : walk.visit(field);
      if (name && owner === holder && (!isData || (term !== UNKNOWN && term !== OUTSIDE)))
        walk.alias(qualifiedName, term);
      if (name && !isData) declareVariable(walk, holder, name, value);
    }
    if (name && owner !== holder) walk.alias(qualify(holder, name), term);
  }
}

export function defineFunction(
  walk: Walk,
  node: Node,
  place: { name: string; nameNode: Node; whole: Node; owner?: string },
): Term {
  const { tree } = walk;
  const { name, nameNode, whole, owner } = place;
  const isMethod = tree.type(tree.child(node, "name")) === "method_index_expression";
  const body = tree.next(tree.child(node, "parameters"));
  const isTest = walk.inTestFile && (/^test/i.test(name) || tree.type(nameNode) === "string");
  const shape = shapeOf(tree, node, whole, isMethod);
  const extent = { name, nameNode, first: whole, last: whole, head: whole, body };
  return walk.define(
    { type: isMethod ? "method" : "function", kind: "function", owner, shape, isTest, ...extent },
    (own) => {
      const self = owner ? instanceOf(head(Head.entry + owner)) : UNKNOWN;
      const annotations = annotationsOn(walk, whole);
      const result = annotatedType(walk, annotations, "return");
      if (owner && /^_?(new|create)$/.test(name)) walk.addType(own, self);
      else if (result !== UNKNOWN) walk.addType(own, result);
      const declared = annotatedParameters(walk, annotations);
      const types = shape.parameters.map((parameter) => declared.get(parameter.name) ?? UNKNOWN);
      // Only a `fun(…)` can tell a callback anything.
      if (types.some(({ parts }) => parts)) walk.table.parameters.set(own, types);
      readFunction(walk, node, self, isMethod, declared);
    },
  );
}

export function readFunction(
  walk: Walk,
  node: Node,
  self = UNKNOWN,
  isMethod = false,
  declared?: Map<string, Term>,
): undefined {
  const { tree } = walk;
  walk.inScope("function", () => {
    if (isMethod) walk.scope.set("self", self);
    for (const [index, parameter] of tree.children(tree.child(node, "parameters")).entries()) {
      const name = tree.source(parameter);
      const type = declared?.get(name) ?? parameterOf(walk.expected.get(node) ?? UNKNOWN, index);
      walk.scope.set(name, name === "self" && self !== UNKNOWN ? self : type);
    }
    walk.visitChildren(tree.child(node, "body"));
  });
}

/** Any argument may be left out, so a parameter is optional only if its annotation or the body expects that. */
function shapeOf(tree: SyntaxTree, node: Node, whole: Node, isMethod: boolean): Shape {
  let top = whole;
  while (tree.isComment(tree.previous(top))) top = tree.previous(top);
  const text = tree.text.slice(tree.start(top), tree.end(whole));
  const guards =
    /@param (\w+)(?:\?| \S*(?:\?|\bnil\b))|\bif\s+(?:not\s+)?(\w+)\s+then|(?<![.:])\b(\w+)\s+(?:or|and|[=~]=\s+nil)\b/g;
  const guarded = new Set([...text.matchAll(guards)].map((match) => match[1] ?? match[2] ?? match[3]));
  const parameters = tree.children(tree.child(node, "parameters")).map((parameter): Parameter => {
    const name = tree.source(parameter);
    return name === "..." ? { name, by: "rest" } : { name, optional: guarded.has(name) || undefined };
  });
  return { parameters: isMethod ? [{ name: "self" }, ...parameters] : parameters };
}

/** The name in `name = value`. */
export function keyOf(tree: SyntaxTree, field: Node): string {
  return tree.field(tree.firstChild(field)) === "name" ? tree.source(tree.firstChild(field)) : "";
}

export function stringOf(tree: SyntaxTree, node: Node): string {
  const text = tree.type(node) === "string" ? tree.source(tree.child(node, "content")) : "";
  return text.replace(/\\(["'])/g, "$1").replace(/\s+/g, " ");
}
