// What classes and interfaces say of contracts and overloads.
import type { Shape } from "../../model/signatures.ts";
import { qualify } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { shapeOf } from "./functions.ts";
import { nameOf } from "./places.ts";

/** Types that the graph reads as the type inside them, though they ask for fewer of its members. */
const LOOSENING = /\b(Partial|Omit|Pick)\s*</;

export function noteClass({ tree, contracts }: Walk, node: Node, own: string): void {
  if (tree.type(node) === "abstract_class_declaration") contracts.mark(own, "abstract");
  const heritage = tree.childOfType(node, "class_heritage");
  if (heritage === NONE) return;
  if (LOOSENING.test(tree.source(heritage))) contracts.mark(own, "opaque");
  contracts.parents.push([own, tree.type(tree.first(heritage)) === "implements_clause" ? [] : [0]]);
}

export function noteType({ tree, contracts }: Walk, node: Node, own: string): void {
  const value = tree.child(node, "value");
  const bases = value === NONE ? tree.childOfType(node, "extends_type_clause") : value;
  if (tree.type(bases) !== "object_type" && LOOSENING.test(tree.source(bases))) contracts.mark(own, "opaque");
}

export function noteMember({ tree, contracts }: Walk, node: Node, holder: string): void {
  const type = tree.type(node);
  if (!/^(property|method|abstract_method)_signature$|^(method|public_field)_definition$/.test(type)) return;
  const name = qualify(holder, nameOf(tree, node));
  const isDeclared = tree.type(tree.parent(node)) === "class_body" ? tree.hasToken(node, "abstract") : true;
  if (isDeclared && type !== "method_definition" && !tree.hasToken(node, "?")) contracts.mark(name, "required");
  if (tree.childOfType(node, "override_modifier") !== NONE) contracts.mark(name, "override");
}

/** Callers see only the signatures that lead up to a function's body. Where there is no body, they see all. */
export function overloadedShape(walk: Walk, node: Node, overloads: Node[]): Shape {
  const shape = shapeOf(walk, node);
  if (overloads.length === 0) return shape;
  const visible = walk.tree.type(node).endsWith("_signature") ? [...overloads, node] : overloads;
  return { ...shape, overloads: visible.map((overload) => shapeOf(walk, overload)) };
}

/** Marks a signature that needs a body after it, and has none. */
export function noteFunction({ tree, contracts, path }: Walk, node: Node, own: string): void {
  const type = tree.type(node);
  const isInClass = type === "method_signature" && tree.type(tree.parent(node)) === "class_body";
  if (!(isInClass || type === "function_signature") || tree.hasToken(node, "?") || /\.d\.(.+\.)?[cm]?ts$/.test(path))
    return;
  for (let at = node; at > 0; at = tree.parent(at)) if (tree.type(at) === "ambient_declaration") return;
  contracts.mark(own, "bodiless");
}
