// Calls, and what their arguments tell of the overload that they mean.
import { type CallShape, Mark } from "../../model/facts.ts";
import { keptBy, takenBy } from "../../syntax/compound-terms.ts";
import { elementOf, instanceOf, OUTSIDE, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { GIVES_ELEMENT, KEEPS_ELEMENTS, PASSES_ELEMENT } from "./jdk.ts";
import { bareName, enclosingType, isField, typeOfVariable } from "./names.ts";
import { isTypeVariable, kindOf, labelOf } from "./types.ts";

export function callMethod(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [object, nameNode, list] = [
    tree.child(node, "object"),
    tree.child(node, "name"),
    tree.child(node, "arguments"),
  ];
  const name = tree.source(nameNode);
  walk.visitAs("type", tree.child(node, "type_arguments"));
  const receiver = walk.visit(object);
  const callee =
    object === NONE ? walk.use(bareName(walk, name), nameNode) : walk.useMember(receiver, object, nameNode);
  walk.markCall(callee, callShapeOf(walk, list));
  if (object === NONE && name === walk.current.name) walk.current.recursions.push(nameNode);
  if (PASSES_ELEMENT.test(name)) walk.expected.set(tree.first(list), elementOf(instanceOf(receiver)));
  walk.visit(list);
  if (object === NONE || !callee.base) return resultOf(callee);
  if (GIVES_ELEMENT.test(name)) return takenBy(callee);
  return KEEPS_ELEMENTS.test(name) ? keptBy(callee) : resultOf(callee);
}

/** Calls a class where the code does not spell it, as `super(…)` does. With no `list` the call itself is implied. */
export function callConstructor(walk: Walk, type: Term, node: Node, list: Node): undefined {
  if (type !== OUTSIDE && type !== UNKNOWN) {
    const use = { from: walk.current.index, term: { ...type }, node, qualifier: NONE, marks: Mark.indirect };
    walk.uses.push({ ...use, kind: "call", call: callShapeOf(walk, list) });
  }
  walk.visit(list);
}

export function callShapeOf(walk: Walk, list: Node): CallShape {
  const types = walk.tree.children(list).map((argument) => {
    const label = typeOf(walk, argument);
    return isTypeVariable(walk, label) ? "" : label;
  });
  const literals = types
    .map((type) => kindOf(walk, type) ?? "_")
    .join("")
    .replace(/_+$/, "");
  return { ...walk.callShape(list, types.length, false), types, literals: literals || undefined };
}

/** How far into an expression its type is looked for. */
const MAX_DEPTH = 30;

/** The label of an expression's type, where this file alone tells it. Otherwise `""`. */
export function typeOf(walk: Walk, node: Node, depth = 0): string {
  const { tree } = walk;
  const inner = (child: Node) => (depth < MAX_DEPTH ? typeOf(walk, child, depth + 1) : "");
  const kind = tree.type(node);
  if (kind.endsWith("integer_literal")) return /l$/i.test(tree.source(node)) ? "long" : "int";
  if (kind.endsWith("floating_point_literal")) return /f$/i.test(tree.source(node)) ? "float" : "double";
  switch (kind) {
    case "string_literal":
      return "String";
    case "character_literal":
      return "char";
    case "true":
    case "false":
    case "instanceof_expression":
      return "boolean";
    case "class_literal":
      return "Class";
    case "this":
      return enclosingType(walk)?.name ?? "";
    case "identifier":
      return typeOfVariable(walk, tree.source(node));
    case "field_access": {
      const name = tree.source(tree.child(node, "field"));
      return tree.is(tree.child(node, "object"), "this") && isField(walk, name) ? typeOfVariable(walk, name) : "";
    }
    case "method_invocation": {
      const name = tree.source(tree.child(node, "name"));
      if (name === "toString" && tree.first(tree.child(node, "arguments")) === NONE) return "String";
      return tree.child(node, "object") === NONE ? typeOfVariable(walk, `${name}()`) : "";
    }
    case "cast_expression":
    case "object_creation_expression":
      return labelOf(tree, tree.child(node, "type"));
    case "array_access":
      return /^(.*)\[\]$/.exec(inner(tree.child(node, "array")))?.[1] ?? "";
    case "parenthesized_expression":
      return inner(tree.first(node));
    case "unary_expression":
      return tree.is(tree.child(node, "operator"), "!") ? "boolean" : inner(tree.child(node, "operand"));
    case "binary_expression": {
      const operator = tree.source(tree.child(node, "operator"));
      if (/^([=!<>]=|[<>]|&&|\|\|)$/.test(operator)) return "boolean";
      const sides = [inner(tree.child(node, "left")), inner(tree.child(node, "right"))];
      if (operator === "+" && sides.includes("String")) return "String";
      return sides.every((side) => side === "int") ? "int" : "";
    }
    default:
      return "";
  }
}
