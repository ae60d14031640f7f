import { type CallShape, Mark } from "../../model/facts.ts";
import { Primitive } from "../../model/parameter.ts";
import { each, type Handler } from "../../syntax/rules.ts";
import { collectionOf, elementOf, instanceOf, OUTSIDE, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { declaredValue, layered, readDeclarator, visitLayers } from "./declarators.ts";
import { looksLikeMacro, STANDARD_NAMES } from "./keywords.ts";
import { local, nonLocal, pathOf, THIS, usePath, useType, useValue, withoutArguments } from "./names.ts";

/** The library's templates that hold their first argument as a pointer or an array does. */
const HOLDERS = /^(?:std::)?(?:unique_ptr|shared_ptr|optional|vector|array|deque|list|span|set|unordered_set)</;
const MAKERS = /^(?:std::)?make_(?:unique|shared)</;
const CASTS = /^(?:static|dynamic|reinterpret|const)_cast</;

export const expressionHandlers: Record<string, Handler> = {
  identifier: useValue,
  type_identifier: useType,
  this: (walk) => local(walk, THIS),
  ...each("qualified_identifier template_type template_function", (walk, node) => {
    const path = pathOf(walk, node);
    const isHolder = HOLDERS.test(walk.tree.source(node)) && walk.tree.type(path.at(-1) ?? NONE) === "template_type";
    return isHolder ? collectionOf(templateArgument(walk, node)) : usePath(walk, path);
  }),
  type_descriptor(walk, node) {
    const { layers } = readDeclarator(walk.tree, walk.tree.child(node, "declarator"));
    visitLayers(walk, layers);
    return layered(walk.tree, walk.visitField(node, "type"), layers);
  },
  call_expression: call,
  new_expression(walk, node) {
    const { tree } = walk;
    const type = walk.visitField(node, "type");
    construct(walk, type, tree.child(node, "arguments"));
    walk.visitChildren(node, tree.child(node, "type"));
    return collectionOf(instanceOf(type));
  },
  field_expression(walk, node) {
    const { tree } = walk;
    const object = tree.child(node, "argument");
    const base = walk.visit(object);
    const name = withoutArguments(walk, tree.child(node, "field"));
    if (!tree.isLeaf(name)) return UNKNOWN;
    const isArrow = tree.is(tree.child(node, "operator"), "->");
    return walk.useMember(isArrow ? elementOf(base) : base, isArrow ? NONE : object, name, "use");
  },
  pointer_expression(walk, node) {
    const operand = walk.visitField(node, "argument");
    return walk.tree.is(walk.tree.firstChild(node), "*") ? elementOf(operand) : collectionOf(operand);
  },
  subscript_expression: (walk, node) => elementOf(walk.visitAround(node, walk.tree.child(node, "argument"))),
  parenthesized_expression: (walk, node) => walk.visitAround(node, walk.tree.first(node)),
  update_expression: (walk, node) => walk.visitField(node, "argument"),
  assignment_expression: (walk, node) => walk.visitAround(node, walk.tree.child(node, "left")),
  ...each("cast_expression compound_literal_expression", (walk, node) => {
    const value = instanceOf(walk.visitField(node, "type"));
    initialise(walk, walk.tree.child(node, "value"), value);
    return value;
  }),
  offsetof_expression(walk, node) {
    walk.useMember(instanceOf(walk.visitField(node, "type")), NONE, walk.tree.child(node, "member"));
  },
  field_initializer(walk, node) {
    const name = walk.tree.first(node);
    const term = walk.tree.isLeaf(name) ? walk.use(nonLocal(walk, walk.tree.source(name)), name) : walk.visit(name);
    // A base's constructor is called here. By custom, a field's name is in lower case.
    if (/^[A-Z]\w*$/.test(walk.tree.source(name))) construct(walk, term, walk.tree.childOfType(node, "argument_list"));
    walk.visitChildren(node, name);
  },
  for_range_loop: (walk, node) =>
    walk.inScope("block", () => {
      const { tree } = walk;
      walk.visitField(node, "initializer");
      const { name, layers } = readDeclarator(tree, tree.child(node, "declarator"));
      const declared = declaredValue(tree, walk.visitField(node, "type"), layers);
      const element = elementOf(walk.visitField(node, "right"));
      walk.scope.set(tree.source(name), tree.is(tree.child(node, "type"), "auto") ? element : declared);
      for (const part of tree.children(name)) walk.scope.set(tree.source(part), UNKNOWN);
      return void walk.visitField(node, "body");
    }),
  // Their words name nothing of the project.
  ...each("attribute_declaration gnu_asm_expression string_literal", () => OUTSIDE),
};

/** Reads the template arguments of a name, and gives the first. */
function templateArgument(walk: Walk, name: Node): Term {
  const list = walk.tree.child(pathOf(walk, name).at(-1) ?? NONE, "arguments");
  return walk.visitAround(list, walk.tree.first(list));
}

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [callee, list] = [tree.child(node, "function"), tree.child(node, "arguments")];
  const name = tree.type(callee) === "field_expression" ? "" : tree.source(callee);
  let result: Term;
  if (CASTS.test(name)) result = instanceOf(templateArgument(walk, callee));
  else if (MAKERS.test(name)) {
    const type = templateArgument(walk, callee);
    construct(walk, type, list);
    result = collectionOf(instanceOf(type));
  } else {
    const term = walk.visitCallee(callee, shapeOfCall(walk, list));
    const isMacro = (item: Node) => {
      const word = /^\w*(?=\(|$)/.exec(tree.source(item))?.[0] ?? "";
      return looksLikeMacro(word) && !STANDARD_NAMES.has(word);
    };
    if (tree.children(list).some(isMacro)) walk.mark(term, Mark.expands);
    result = resultOf(term);
  }
  walk.visit(list);
  return result;
}

function shapeOfCall(walk: Walk, list: Node): CallShape {
  const { tree } = walk;
  const items = tree.children(list);
  const isOpen =
    /^\s*#/m.test(tree.source(list)) ||
    items.some((item) => tree.type(item) === "parameter_pack_expansion") ||
    tree.errors.some((error) => error >= list && error < tree.skip(list));
  // A zero is also the null pointer.
  const kindOf = (item: Node) =>
    tree.type(item) === "string_literal"
      ? Primitive.text
      : tree.type(item) === "number_literal" && /^[1-9]/.test(tree.source(item))
        ? Primitive.number
        : "_";
  const literals = items.map(kindOf).join("").replace(/_+$/, "") || undefined;
  return isOpen ? walk.callShape(list, 0, true) : { ...walk.callShape(list, items.length, false), literals };
}

/** Makes a call of the type that has just been read. */
export function construct(walk: Walk, type: Term, list: Node): void {
  if (walk.tree.type(list) === "argument_list") walk.markCall(type, shapeOfCall(walk, list));
}

/** Reads what is given to something, whose fields a list in braces may name. */
export function initialise(walk: Walk, node: Node, target: Term): Term {
  const { tree } = walk;
  if (tree.type(node) !== "initializer_list") return walk.visit(node);
  for (const item of tree.children(node)) {
    const isPair = tree.type(item) === "initializer_pair";
    let part = isPair ? target : elementOf(target);
    for (const designator of tree.children(item, "designator")) {
      walk.visit(designator);
      const isField = tree.type(designator) === "field_designator";
      part = isField ? walk.useMember(part, NONE, tree.first(designator), "use") : elementOf(part);
    }
    walk.run((_, value) => initialise(walk, value, part), isPair ? tree.child(item, "value") : item);
  }
  return target;
}
