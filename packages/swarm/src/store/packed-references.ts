import type { References } from "../analysis/model/facts.ts";

/** A file's references as they are stored. Most of them is numbers, which JSON is slow to write, read and search through. */
export interface PackedReferences {
  /** All but `uses`. */
  json: string;
  /** `uses`, as 32-bit integers. Null in a row of an earlier format, whose JSON has them. */
  rows: Uint8Array | null;
}

export function packReferences({ uses, ...rest }: References): PackedReferences {
  return { json: JSON.stringify(rest), rows: new Uint8Array(new Int32Array(uses).buffer) };
}

export function unpackReferences({ json, rows }: PackedReferences): References {
  const references: References = JSON.parse(json);
  if (!rows) return references;
  const numbers = new Int32Array(new Uint8Array(rows).buffer);
  const uses = new Array<number>(numbers.length);
  // `Array.from` takes ten times as long.
  for (let at = 0; at < uses.length; at++) uses[at] = numbers[at] ?? 0;
  return { ...references, uses };
}
