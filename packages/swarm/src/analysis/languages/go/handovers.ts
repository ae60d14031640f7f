// Where a value is given to something with a declared type. Only there does a type owe an interface its methods.
import type { Handler } from "../../syntax/rules.ts";
import { type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

/** Names that no source can spell, under which a function's scope keeps the types of its results. */
export const resultName = (index: number): string => `(result ${index})`;

export function handOver(walk: Walk, node: Node, value: Term, to: Term, argument?: number): void {
  if (value === UNKNOWN || to === UNKNOWN || node === NONE) return;
  walk.contracts.handovers.push({ from: walk.current.index, value, to, node, argument });
}

/** Reads the arguments of a call, and returns what they stand for. */
export function readArguments(walk: Walk, items: Node[], callee: Term): Term[] {
  return items.map((item, index) => {
    const value = walk.visit(item);
    handOver(walk, item, value, callee, index);
    return value;
  });
}

export const handoverHandlers: Record<string, Handler> = {
  literal_element: (walk, node) => walk.visit(walk.tree.first(node)),
  return_statement(walk, node) {
    const results = walk.scope.nearest("function").latest;
    for (const [index, item] of walk.tree.children(walk.tree.first(node)).entries()) {
      handOver(walk, item, walk.visit(item), results?.get(resultName(index)) ?? UNKNOWN);
    }
  },
  assignment_statement(walk, node) {
    const { tree } = walk;
    const targets = tree.children(tree.child(node, "left")).map((target) => walk.visit(target));
    for (const [index, item] of tree.children(tree.child(node, "right")).entries()) {
      handOver(walk, item, walk.visit(item), targets[index] ?? UNKNOWN);
    }
  },
};
