import type { Construct } from "../model/construct.ts";
import type { ParsedFile, SourceParser } from "../syntax/parser.ts";
import type { EditingRules } from "./editing-rules.ts";

/** A construct of a file. `text` has `\n` line ends and no BOM, and `parsed` is what `parser` makes of it. */
export interface EditTarget {
  parser: Pick<SourceParser, "parse">;
  /** Those of the file's language. */
  editing: EditingRules;
  path: string;
  text: string;
  parsed: ParsedFile;
  index: number;
}

export interface Rewritten {
  text: string;
  parsed: ParsedFile;
  /** Import statements that came above the new source and that the file lacks. They are not in `text`. */
  imports?: string[];
  /** What the model should know of how its source was taken. */
  notes?: string[];
  /** Why the edit may be wrong, though it was not refused. A person should see it before it is applied. */
  doubt?: string;
}

/** The file after an edit, or why there was none, in words that tell the model what to do instead. */
export type Rewrite = Rewritten | { refusal: string };

export function constructOf({ parsed, index, path }: EditTarget): Construct {
  const construct = parsed.constructs[index];
  if (!construct) throw new RangeError(`${path} has no construct ${index}`);
  return construct;
}

/** The definitions directly inside a construct. */
export function membersOf({ constructs }: ParsedFile, index: number): Construct[] {
  return constructs.filter(({ parent, type }) => parent === index && type !== "import");
}
