import type { Construct } from "../model/construct.ts";
import type { Outline, References } from "../model/facts.ts";
import type { Gap } from "./gaps.ts";

export interface ParsedFile {
  /** No grammar reads it, so its only construct is the file. */
  isPlain?: true;
  /** The file itself, then the rest in source order with parents first. */
  constructs: Construct[];
  /** How many places do not parse and are taken for mistakes. */
  errors: number;
  /** Where there are mistakes, the brackets that lack their other half. */
  unclosed: string;
  /** What the grammar cannot read in a text that is otherwise whole. It may well be valid. */
  gaps: Gap[];
  /** The first mistake, or the first gap that may hide a function's parameters, a construct or a reference. */
  firstErrorLine: number | undefined;
  /** The UTF-16 ranges of the string literals that span lines. */
  strings: [start: number, end: number][];
  outline: Outline;
  references: References;
}
