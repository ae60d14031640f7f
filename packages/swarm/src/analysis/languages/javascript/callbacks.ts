// A callback's parameters have the types that its place calls for: an argument's, a variable's or a result's.
import { firstOf, functionType, parameterOf } from "../../syntax/compound-terms.ts";
import { elementOf, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

/** Methods of collections whose callback takes an element first. */
const VISITS_ELEMENTS = /^(map|flatMap|forEach|filter|find(Last)?(Index)?|some|every)$/;

/** Notes the type that a node must have, if it is a callback or an object, which may hold some. */
export function expect(walk: Walk, node: Node, type: () => Term): void {
  const kind = walk.tree.type(node);
  if (kind === "arrow_function" || kind === "function_expression" || kind === "object") walk.expected.set(node, type());
}

export function expectArguments(walk: Walk, list: Node, callee: Term, receiver?: Term): void {
  for (const [index, argument] of walk.tree.children(list).entries()) {
    if (walk.tree.type(argument) === "spread_element") return;
    expect(walk, argument, () => {
      const passed = receiver && index === 0 ? passedBy(callee.step, receiver) : undefined;
      const declared = parameterOf(callee, index);
      return passed ? firstOf([declared, functionType(passed, UNKNOWN)]) : declared;
    });
  }
}

/** What a method of a collection or a promise passes to its callback. */
function passedBy(method: string, receiver: Term): Term[] | undefined {
  const element = elementOf(receiver);
  if (VISITS_ELEMENTS.test(method)) return [element];
  if (method === "sort" || method === "toSorted") return [element, element];
  if (method === "reduce") return [UNKNOWN, element];
  return method === "then" ? [receiver] : undefined;
}

/** The type that a function is expected to have, by itself or as a member of an object. */
export function expectedOf({ tree, expected }: Walk, node: Node): Term {
  const own = expected.get(node);
  if (own) return own;
  const member = tree.type(node) === "method_definition" ? node : tree.parent(node);
  const object = expected.get(tree.parent(member));
  const key = object && tree.type(tree.parent(member)) === "object" && tree.childOfType(member, "property_identifier");
  return object && key && key > 0 ? step(object, tree.source(key)) : UNKNOWN;
}
