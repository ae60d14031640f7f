// What Python's classes and decorators say of contracts and overloads.
import type { Shape } from "../../model/signatures.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

const ENFORCING = /^(metaclass\s*=\s*)?(\w+\.)?(ABC|ABCMeta|Protocol)\b/;
const WITHOUT_METHODS = /^(\w+\.)?(ABC|Protocol|Generic|object)\b/;

export function noteClass({ tree, contracts }: Walk, own: string, list: Node): void {
  const items = tree.children(list);
  if (items.some((item) => ENFORCING.test(tree.source(item)))) contracts.mark(own, "enforcing");
  const bases = items.filter((item) => tree.type(item) !== "keyword_argument");
  const parents = bases.flatMap((base, at) => (WITHOUT_METHODS.test(tree.source(base)) ? [] : at));
  if (bases.length > 0) contracts.parents.push([own, parents]);
}

export function noteMethod({ contracts }: Walk, own: string, decorators: string[]): void {
  if (decorators.some((name) => /^abstract(\w*method|property)$/.test(name))) contracts.mark(own, "required");
  if (decorators.includes("override")) contracts.mark(own, "override");
}

/** The `@overload` signatures that stand just before the function that is about to be defined. */
export function overloadsBefore(walk: Walk, name: string): Shape[] | undefined {
  const siblings = walk.current.children;
  const overloads: Shape[] = [];
  for (let at = siblings.length - 1; siblings[at]?.name === name; at--) {
    const { shape, qualifiedName = "" } = siblings[at] ?? {};
    if (!shape || walk.table.definitions.get(qualifiedName) !== "stub") break;
    overloads.unshift(shape);
  }
  return overloads.length > 1 ? overloads : undefined;
}
