// Narrows what a name leads to down to the overloads that one call of it may mean.
import type { CallShape } from "../model/facts.ts";
import { chooseOverloads } from "../model/overloads.ts";
import type { Evaluator } from "./evaluator.ts";
import type { Value } from "./value.ts";

export interface Choice {
  values: readonly Value[];
  /** Several overloads fit, and only one of them is meant. */
  isTied: boolean;
}

/** A call that fits no overload leads to them all, so that the judge sees what it fails to fit. */
export function chooseAmong(values: readonly Value[], call: CallShape | undefined, evaluator: Evaluator): Choice {
  if (values.length < 2) return { values, isTied: false };
  const candidates = values.flatMap((value) => {
    const shape = evaluator.signatureOf(value);
    return shape ? { value, shape } : [];
  });
  const chosen = call ? chooseOverloads(candidates, call) : candidates;
  if (chosen.length === 0) return { values, isTied: false };
  const losers = candidates.filter((each) => !chosen.includes(each)).map(({ value }) => value);
  return {
    values: values.filter((value) => !losers.includes(value)),
    isTied: new Set(chosen.map(({ shape }) => shape.overload)).size > 1,
  };
}
