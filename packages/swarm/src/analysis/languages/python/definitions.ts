import type { DefinitionKind } from "../../model/facts.ts";
import type { Parameter, Shape } from "../../model/signatures.ts";
import { type PrimitiveTypes, primitiveOf } from "../../syntax/primitives.ts";
import { definitionNamed, instanceOf, OUTSIDE, type Term } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { annotationHash } from "./annotations.ts";
import { assign, CLASS, firstLeaf, RECEIVER } from "./bindings.ts";
import { noteClass, noteMethod, overloadsBefore } from "./contracts.ts";
import { isFallback, isPlaceholder, isWrapped, makesMembers, makesMembersOrClasses } from "./dynamic.ts";
import { recordOf } from "./fields.ts";

export function definition(walk: Walk, node: Node, whole: Node): undefined {
  const { tree } = walk;
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  if (!name) return walk.visitChildren(node);
  const decorators = whole === node ? [] : tree.children(whole).filter((child) => child !== node);
  const body = tree.child(node, "body");
  const place = { name, nameNode, first: whole, last: whole, head: node, body };

  if (tree.type(node) === "class_definition") {
    const bases = tree.child(node, "superclasses");
    const isTest = walk.inTestFile && /^Test|Tests?$|TestCase\b/.test(name + tree.source(bases).replace(/^\(/, " "));
    const term = walk.define({ type: "class", kind: "class", isTest, ...place }, (own) => {
      for (const decorator of decorators) walk.visit(decorator);
      noteClass(walk, own, bases);
      for (const base of tree.children(bases)) {
        if (tree.type(base) === "keyword_argument") walk.visit(base);
        else walk.visitBase(own, base);
      }
      const record = recordOf(tree, node, decorators);
      if (record) walk.table.records.set(own, record);
      if (makesMembers(tree, body)) walk.table.dynamic.add(own);
      walk.inScope("class", () => walk.visit(body));
    });
    walk.bindDefinition(name, term);
    return;
  }

  const owner = walk.scope.kind === "class" ? definitionNamed(walk.scope.owner) : undefined;
  const marks = decorators.map((decorator) => /(\w*)\s*(\(|#|$)/.exec(tree.source(decorator))?.[1] ?? "");
  const hasReceiver = owner !== undefined && !marks.includes("staticmethod");
  const takesClass = marks.includes("classmethod") || /^__(new|init_subclass|class_getitem)__$/.test(name);
  const isProperty = marks.some((mark) => /^(\w*property|setter|getter|deleter)$/.test(mark));
  let kind: DefinitionKind = hasReceiver && !takesClass ? "method" : "function";
  if (isProperty) kind = "property";
  if (marks.includes("overload")) kind = "stub";
  const shape = shapeOf(walk, node, hasReceiver, isProperty);
  if (kind !== "stub") shape.overloads = overloadsBefore(walk, name);
  shape.isWrapped = isWrapped(marks) ?? isFallback(tree, node) ?? makesMembersOrClasses(tree, name, whole);
  if (owner) shape.isPlaceholder = isPlaceholder(tree, body);
  const isTest = walk.inTestFile && name.startsWith("test");

  const term = walk.define({ type: owner ? "method" : "function", kind, shape, isTest, ...place }, (own) => {
    for (const decorator of decorators) walk.visit(decorator);
    noteMethod(walk, own, marks);
    const parameters = readParameters(walk, tree.child(node, "parameters"));
    const result = tree.child(node, "return_type");
    if (result !== NONE)
      walk.addType(own, owner && tree.is(result, "Self") ? instanceOf(owner) : walk.visitType(result));
    walk.inScope("function", () => {
      const [receiver] = parameters;
      if (hasReceiver && receiver) {
        receiver[1] = takesClass ? owner : instanceOf(owner);
        walk.scope.set(CLASS, owner);
        walk.scope.set(RECEIVER, receiver[1]);
      }
      for (const [parameter, value] of parameters) assign(walk, parameter, value);
      walk.visit(body);
    });
  });
  walk.bindDefinition(name, term);
}

/** Reads defaults and annotations, which belong to the scope around the function. */
export function readParameters(walk: Walk, list: Node): [name: string, value: Term][] {
  const { tree } = walk;
  return tree.children(list).map((parameter) => {
    const type = walk.visitType(tree.child(parameter, "type"));
    walk.visitField(parameter, "value");
    const leaf = firstLeaf(tree, parameter);
    return tree.type(leaf) === "identifier" ? [tree.source(leaf), type] : [tree.source(tree.next(leaf)), OUTSIDE];
  });
}

/** A `bool` is an `int`, and is often given as 0 or 1. */
const PRIMITIVES: PrimitiveTypes = { text: /^str$/, number: /^(int|float|bool)$/ };

function shapeOf(walk: Walk, node: Node, hasReceiver: boolean, isProperty: boolean): Shape {
  const { tree } = walk;
  const parameters: Parameter[] = [];
  let by: Parameter["by"] = "either";
  for (const child of tree.children(tree.child(node, "parameters"))) {
    const leaf = firstLeaf(tree, child);
    const name = tree.source(leaf);
    const type = annotationHash(walk, tree.child(child, "type"));
    if (name === "/") for (const earlier of parameters) earlier.by = undefined;
    else if (name === "**") parameters.push({ name: tree.source(tree.next(leaf)), type, by: "keywords" });
    else if (name === "*") {
      if (tree.type(child) !== "keyword_separator")
        parameters.push({ name: tree.source(tree.next(leaf)), type, by: "rest" });
      by = "keyword";
    } else {
      const primitive = primitiveOf(tree.source(tree.child(child, "type")), PRIMITIVES);
      parameters.push({ name, type, primitive, optional: tree.child(child, "value") === NONE ? undefined : true, by });
    }
  }
  if (hasReceiver && parameters[0]?.by !== "rest") parameters.shift();
  const manner = isProperty ? "property" : tree.hasToken(node, "async") ? "async" : undefined;
  return { parameters, result: annotationHash(walk, tree.child(node, "return_type")), manner };
}
