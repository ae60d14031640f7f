import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import type { Declaration, Walk } from "../../syntax/walk.ts";
import { keyName } from "./keys.ts";

export type Place = Pick<Declaration, "name" | "nameNode" | "first" | "last" | "head" | "owner">;

/** The signatures that lead up to a function and are one construct with it. None if it is such a signature itself. */
export function overloadsOf(tree: SyntaxTree, node: Node): Node[] | undefined {
  const name = nameOf(tree, node);
  const neighbour = (from: Node, move: (node: Node) => Node): Node => {
    let at = move(outermost(tree, from));
    while (at !== NONE && (tree.isComment(at) || tree.type(at) === "" || tree.type(at) === "decorator")) at = move(at);
    while (/^(export_statement|ambient_declaration)$/.test(tree.type(at))) at = tree.first(at);
    return /^(function|(abstract_)?method)_/.test(tree.type(at)) && nameOf(tree, at) === name ? at : NONE;
  };
  const isSignature = (at: Node) => tree.type(at).endsWith("_signature") && !tree.hasToken(at, "get");
  if (isSignature(node) && neighbour(node, (at) => tree.next(at)) !== NONE) return undefined;
  const overloads: Node[] = [];
  const before = (from: Node) => neighbour(from, (at) => tree.previous(at));
  for (let at = before(node); isSignature(at); at = before(at)) overloads.unshift(at);
  return overloads;
}

/** Reads the decorators from `first` to `node`: its own children, its elder siblings, or those of its `export`. */
export function readDecorators(walk: Walk, first: Node, node: Node): void {
  const { tree } = walk;
  const end = tree.child(node, "name");
  for (let at = first; at < Math.max(end, node); at = tree.type(at) === "decorator" ? tree.skip(at) : at + 1) {
    if (tree.type(at) === "decorator") walk.visit(at);
  }
}

/** A declaration's name and extent, with its `export`, decorators and closing semicolon. */
export function placeOf(tree: SyntaxTree, node: Node): Place {
  const whole = outermost(tree, node);
  let first = whole;
  for (let at = tree.previous(whole); tree.type(at) === "decorator" || tree.isComment(at); at = tree.previous(at)) {
    if (tree.type(at) === "decorator") first = at;
  }
  let start = whole;
  if (tree.type(tree.firstChild(whole)) === "decorator") {
    for (start = tree.firstChild(whole); tree.type(start) === "decorator" || tree.isComment(start); )
      start = tree.skip(start);
  }
  const isMember = /^(class_body|interface_body|object_type)$/.test(tree.type(tree.parent(whole)));
  const last = isMember && tree.is(tree.next(whole), ";") ? tree.next(whole) : whole;
  const nameNode = nameNodeOf(tree, node);
  return { name: keyName(tree, nameNode), nameNode, first, last, head: start };
}

function outermost(tree: SyntaxTree, node: Node): Node {
  let whole = node;
  while (/^(export_statement|ambient_declaration)$/.test(tree.type(tree.parent(whole)))) whole = tree.parent(whole);
  return whole;
}

function nameNodeOf(tree: SyntaxTree, node: Node): Node {
  const type = tree.type(node);
  return tree.child(node, type === "pair" ? "key" : type === "field_definition" ? "property" : "name");
}

export function nameOf(tree: SyntaxTree, node: Node): string {
  return keyName(tree, nameNodeOf(tree, node));
}
