import { elementOf, step, type Term } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { useKey, useLiteral } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { handOver } from "./handovers.ts";

export function compositeLiteral(walk: Walk, node: Node): Term {
  const type = walk.tree.firstChild(node);
  const value = walk.visitType(type);
  readElements(walk, walk.tree.child(node, "body"), value, type);
  return value;
}

/** `type` is NONE where a literal inside another leaves it out, and the outer type does not spell it. */
function readElements(walk: Walk, body: Node, value: Term, type: Node): undefined {
  const { tree } = walk;
  const isCollection = /^(map|slice|array|implicit_length_array)_type$/.test(tree.type(type));
  const inner = isCollection ? (tree.children(type).at(-1) ?? NONE) : NONE;
  const elements = tree.children(body);
  if (!isCollection && tree.type(elements[0] ?? NONE) === "literal_element") {
    useLiteral(walk, value, tree.firstChild(body), { count: elements.length });
  }
  for (const element of elements) {
    const [key = NONE, item = element] = tree.type(element) === "keyed_element" ? tree.children(element) : [];
    const name = tree.firstChild(key);
    const isField = !isCollection && tree.type(name) === "identifier";
    if (isField) useKey(walk, value, name);
    else walk.visit(key);
    const expected = isField ? step(value, tree.source(name)) : elementOf(value);
    const nested = tree.firstChild(item);
    if (tree.type(nested) !== "literal_value") handOver(walk, element, walk.visit(item), expected);
    else walk.run(() => readElements(walk, nested, elementOf(value), inner), nested);
  }
}
