/** The hash of a declared type, or of each member of a union. */
export type TypeHash = number | number[];

export interface Parameter {
  /** Empty for a pattern. */
  name: string;
  type?: TypeHash;
  optional?: true;
  /** How it can be given, if not by position alone: `rest` and `keywords` take all that are left over. */
  by?: "either" | "keyword" | "rest" | "keywords";
}
