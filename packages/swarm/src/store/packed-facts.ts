// A file's facts as they are stored. Unpacking spells out every key, so that V8 sees one layout whichever parts a file has.
import type { Outline, References } from "../analysis/model/facts.ts";

/** Most of a file's references is numbers, which JSON is slow to write, read and search through. */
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
  const { bases, steps, words, uses, local, contracts, marks, variables }: References = JSON.parse(json);
  return {
    bases,
    steps,
    words,
    uses: rows ? numbersIn(rows) : uses,
    local: withEveryKey(local),
    contracts,
    marks,
    variables,
  } satisfies Record<keyof References, unknown>;
}

export function unpackOutline(json: string): Outline {
  return withEveryKey(JSON.parse(json));
}

function withEveryKey(outline: Outline): Outline {
  const { definitions, types, aliases, parameters, signatures, returned, opens, listed, dynamic, records, itself } =
    outline;
  return {
    definitions,
    types,
    aliases,
    parameters,
    signatures,
    returned,
    package: outline.package,
    opens,
    listed,
    dynamic,
    records,
    itself,
  } satisfies Record<keyof Outline, unknown>;
}

function numbersIn(bytes: Uint8Array): number[] {
  const typed = new Int32Array(new Uint8Array(bytes).buffer);
  const numbers = new Array<number>(typed.length);
  // `Array.from` takes ten times as long.
  for (let at = 0; at < typed.length; at++) numbers[at] = typed[at] ?? 0;
  return numbers;
}
