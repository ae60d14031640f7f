// Expressions whose value depends on a test.
import { anyOf } from "../../syntax/compound-terms.ts";
import { instanceOf, type Term } from "../../syntax/scope.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { guardedBy } from "../guards.ts";

/** Reads an expression whose value is kept. That of `a ?? b`, `a || b` or `test ? a : b` may be either side. */
export function readValue(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const terms: Term[] = [];
  const pending = [node];
  // A long chain is as deep as it is long, so it is read in a loop.
  for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
    const type = tree.type(at);
    if (type === "ternary_expression") {
      walk.visitField(at, "condition");
      pending.push(tree.child(at, "alternative"), tree.child(at, "consequence"));
    } else if (type === "binary_expression" && (tree.hasToken(at, "??") || tree.hasToken(at, "||"))) {
      pending.push(tree.child(at, "right"), tree.child(at, "left"));
    } else if (at === node) return walk.visit(at);
    else terms.push(walk.visit(at));
  }
  return anyOf(terms);
}

/** If a name that was read as `term` is the class in `variable instanceof Class`, notes where that holds. */
export function narrow(walk: Walk, node: Node, term: Term): Term {
  const { tree, scope } = walk;
  if (!tree.is(node - 1, "instanceof")) return term;
  const test = tree.parent(node);
  const variable = tree.firstChild(test);
  if (tree.type(test) === "binary_expression" && tree.type(variable) === "identifier") {
    walk.narrowings.add(tree.source(variable), scope, guardedBy(tree, test), instanceOf(term));
  }
  return term;
}
