// What an expression's value is, where that depends on a test or on one of Python's own collections.
import { anyOf, keptBy, takenBy } from "../../syntax/compound-terms.ts";
import { collectionOf, elementOf, instanceOf, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { guardedBy } from "../guards.ts";

const TAKES_ELEMENT = /^(get|pop|popleft|setdefault)$/;
const KEEPS_ELEMENTS = /^(values|copy)$/;
/** Functions that give the elements of their first argument. */
const COPIES = /^(list|tuple|set|frozenset|sorted|reversed|iter)$/;

/** Reads an expression whose value is kept. That of `a or b` or `a if test else b` may be either side. */
export function readValue(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const outermost = tree.type(node);
  if (outermost !== "conditional_expression" && outermost !== "boolean_operator") return walk.visit(node);
  const terms: Term[] = [];
  const pending = [node];
  // A long chain is as deep as it is long, so it is read in a loop.
  for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
    const type = tree.type(at);
    if (type === "conditional_expression") {
      const [consequence = NONE, test = NONE, alternative = NONE] = tree.children(at);
      walk.visit(test);
      pending.push(alternative, consequence);
    } else if (type === "boolean_operator" && tree.hasToken(at, "or")) {
      pending.push(tree.child(at, "right"), tree.child(at, "left"));
    } else if (at === node) return walk.visit(at);
    else terms.push(walk.visit(at));
  }
  return anyOf(terms);
}

/** A call that has been read: what is called and its last word, and its first two arguments. */
interface ReadCall {
  callee: Term;
  name: string;
  first: Term;
  second: Term;
}

/** What a call gives. */
export function callResult(walk: Walk, call: Node, { callee, name, first, second }: ReadCall): Term {
  const { tree } = walk;
  if (tree.type(tree.first(call)) === "attribute" && name !== "cast") {
    if (TAKES_ELEMENT.test(name)) return takenBy(callee);
    return KEEPS_ELEMENTS.test(name) ? keptBy(callee) : resultOf(callee);
  }
  const variable = tree.first(tree.child(call, "arguments"));
  if (name === "isinstance" && tree.type(variable) === "identifier" && second !== UNKNOWN) {
    const isOneClass = tree.type(tree.children(tree.parent(variable))[1] ?? NONE) !== "tuple";
    if (isOneClass) walk.narrowings.add(tree.source(variable), walk.scope, guardedBy(tree, call), instanceOf(second));
  }
  if (name === "cast" && /^((t|typing)\.)?cast$/.test(tree.source(tree.first(call)))) return instanceOf(first);
  if (walk.scope.holderOf(name)) return resultOf(callee);
  if (name === "next") return elementOf(first);
  return COPIES.test(name) && first !== UNKNOWN ? collectionOf(elementOf(first)) : resultOf(callee);
}

/** Reads what a loop goes through. In `enumerate(items)` and `mapping.items()`, an element is the second of a pair. */
export function readLooped(walk: Walk, node: Node): { element: Term; isPaired: boolean } {
  const { tree } = walk;
  const callee = tree.type(node) === "call" ? tree.first(node) : NONE;
  const list = tree.child(node, "arguments");
  if (tree.is(callee, "enumerate") && !walk.scope.holderOf("enumerate") && tree.type(list) === "argument_list") {
    return { element: elementOf(walk.visitAround(list, tree.first(list))), isPaired: true };
  }
  const items = walk.visit(node);
  const mapping = callee !== NONE && items.base?.step === "items" ? items.base.base : undefined;
  return { element: elementOf(mapping ?? items), isPaired: mapping !== undefined };
}
