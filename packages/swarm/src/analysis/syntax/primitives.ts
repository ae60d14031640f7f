// Just enough of types to tell that a string is passed for a number, or a number for a string.
import { Primitive } from "../model/parameter.ts";
import { NONE, type Node, type SyntaxTree } from "./syntax-tree.ts";

/** How a language spells its built-in types. */
export interface PrimitiveTypes {
  text: RegExp;
  number: RegExp;
  boolean?: RegExp;
}

const NUMBER_LITERALS = new Set(["number", "integer", "float", "int_literal", "integer_literal", "float_literal"]);

/** What a declared type takes, if it is built in. */
export function primitiveOf(type: string, { text, number, boolean }: PrimitiveTypes): Primitive | undefined {
  if (text.test(type)) return Primitive.text;
  if (number.test(type)) return Primitive.number;
  return boolean?.test(type) ? Primitive.boolean : undefined;
}

/** As `CallShape.literals` has them. */
export function literalsOf(tree: SyntaxTree, positional: Node[]): string | undefined {
  let letters = "";
  for (let at = 0; at < positional.length; at++) {
    const type = tree.type(positional[at] ?? NONE);
    const isText = type.endsWith("string") || type.endsWith("string_literal");
    if (isText || NUMBER_LITERALS.has(type))
      letters = letters.padEnd(at, "_") + (isText ? Primitive.text : Primitive.number);
  }
  return letters || undefined;
}
