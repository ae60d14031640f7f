// Where a function is declared apart from its definition, the two must have the same head.

/**
 * Each type has one spelling, in which a name that is not built in stands in double quotes, as in `const "list"*`.
 * Such a name may stand for any other type.
 */
export interface FunctionHead {
  /** Empty if it is inferred, or if there is none. */
  result: string;
  /** Undefined where they are not spelled out. */
  parameters?: string[];
  /** It leaves its receiver as it is. */
  isConst?: true;
  /** No other file can call it. */
  isPrivate?: true;
}

interface Headed {
  shape: { head?: FunctionHead } | null;
}

/** `unsure` where they differ only in names that may stand for the same type. */
export function compareHeads(definition: Headed, prototype: Headed): "same" | "unsure" | "different" {
  const [own, declared] = [definition.shape?.head, prototype.shape?.head];
  if (!own || !declared) return "same";
  const [owns, declareds] = own.parameters && declared.parameters ? [own.parameters, declared.parameters] : [[], []];
  if (owns.length !== declareds.length || own.isConst !== declared.isConst) return "different";
  if (own.isPrivate && !declared.isPrivate) return "different";
  const pairs = owns.map((type, at) => [type, declareds[at]]);
  if (own.result && declared.result) pairs.push([own.result, declared.result]);
  const unequal = pairs.filter(([one, other]) => one !== other);
  const namesIn = (type = "") => String(type.match(/"[^"]*"/g));
  if (unequal.some(([one, other]) => namesIn(one) === namesIn(other))) return "different";
  return unequal.length > 0 ? "unsure" : "same";
}
