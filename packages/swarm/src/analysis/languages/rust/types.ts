// What a signature's types mean to its callers, however they are spelled.
import type { PrimitiveTypes } from "../../syntax/primitives.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { hashText } from "../../syntax/tokens.ts";

export const PRIMITIVES: PrimitiveTypes = {
  text: /^(&('\w+ )?str|String)$/,
  number: /^[iuf](8|16|32|64|128|size)$/,
  boolean: /^bool$/,
};

/** Blind to layout, and to the name of a reference's lifetime unless that is `'static`. */
export function typeHash(type: string): number {
  const text = type.replace(/&'(?!static\b)\w+/g, "&").replace(/\/\/.*|[\s,]/g, "");
  return hashText(text, 0, text.length) >>> 8;
}

/** In a type's own `impl`, `Self` is that type. A trait's methods keep the word, to be compared with the trait. */
export function resultHash(tree: SyntaxTree, method: Node): number {
  const result = tree.source(tree.child(method, "return_type"));
  const block = tree.parent(tree.parent(method));
  const isOwn = tree.type(block) === "impl_item" && tree.child(block, "trait") === NONE;
  return typeHash(isOwn ? result.replace(/\bSelf\b/g, () => tree.source(tree.child(block, "type"))) : result);
}
