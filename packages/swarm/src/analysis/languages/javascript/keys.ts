import type { Node, SyntaxTree } from "../../syntax/syntax-tree.ts";

/** The name that a key spells, unless it is computed. */
export function keyName(tree: SyntaxTree, key: Node): string {
  const text = tree.source(key);
  return tree.type(key) === "string" ? text.slice(1, -1) : text.replace(/\s+/g, "");
}
