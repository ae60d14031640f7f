// Just enough of types to tell that a string is passed for a number, or a number for a string.
import { Primitive } from "../model/parameter.ts";
import type { Node, SyntaxTree } from "./syntax-tree.ts";

/** How a language spells its built-in types. */
export interface PrimitiveTypes {
  text: RegExp;
  number: RegExp;
  boolean?: RegExp;
}

const TEXT_LITERAL = /string(_literal)?$/;
const NUMBER_LITERAL = /^(number|integer|float|(int|integer|float)_literal)$/;

/** What a declared type takes, if it is built in. */
export function primitiveOf(type: string, { text, number, boolean }: PrimitiveTypes): Primitive | undefined {
  if (text.test(type)) return Primitive.text;
  if (number.test(type)) return Primitive.number;
  return boolean?.test(type) ? Primitive.boolean : undefined;
}

/** As `CallShape.literals` has them. */
export function literalsOf(tree: SyntaxTree, positional: Node[]): string | undefined {
  const kinds = positional.map((argument) => {
    const type = tree.type(argument);
    if (TEXT_LITERAL.test(type)) return Primitive.text;
    return NUMBER_LITERAL.test(type) ? Primitive.number : " ";
  });
  return kinds.join("").trimEnd().replaceAll(" ", "_") || undefined;
}
