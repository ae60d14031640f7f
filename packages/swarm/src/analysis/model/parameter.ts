/** The hash of a declared type, or of each member of a union. */
export type TypeHash = number | number[];

/** In place of the hash of a type that takes every value, such as `any`. */
export const ANY_TYPE = -1;

/** The built-in types that a literal is checked against, each as one letter. `other` is known to be none of them. */
export const Primitive = { text: "t", number: "n", boolean: "b", other: "o" } as const;
export type Primitive = (typeof Primitive)[keyof typeof Primitive];

export interface Parameter {
  /** Empty for a pattern. */
  name: string;
  type?: TypeHash;
  primitive?: Primitive;
  optional?: true;
  /** How it can be given, if not by position alone: `rest` and `keywords` take all that are left over. */
  by?: "either" | "keyword" | "rest" | "keywords";
}
