// What stands before a declaration: its keywords and its annotations.
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";

export function hasModifier(tree: SyntaxTree, node: Node, keyword: string): boolean {
  return tree.hasToken(tree.childOfType(node, "modifiers"), keyword);
}

/** Their names, without a package. */
export function annotationsOf(tree: SyntaxTree, node: Node): string[] {
  return tree
    .children(tree.childOfType(node, "modifiers"))
    .map((it) => tree.source(tree.lastLeaf(tree.child(it, "name"))));
}

/** A declaration takes in its annotations, and its head starts after them. */
export function placeOf(tree: SyntaxTree, node: Node) {
  const modifiers = tree.childOfType(node, "modifiers");
  const isPassed = (at: Node) => tree.isComment(at) || tree.type(at).endsWith("annotation");
  let head = modifiers === NONE ? node : tree.firstChild(modifiers);
  while (isPassed(head)) head = tree.skip(head);
  const nameNode = tree.child(node, "name");
  return { name: tree.source(nameNode), nameNode, first: node, last: node, head, body: tree.child(node, "body") };
}
