// What a walk gathers about fields, constants, variables and variants, none of which is a construct.
import { type CallShape, LITERAL, Mark, UNPAIRED } from "../model/facts.ts";
import { qualify, step, type Term, UNKNOWN } from "./scope.ts";
import { NONE, type Node } from "./syntax-tree.ts";
import type { Walk } from "./walk.ts";

/** A table or an object with more entries than this is data, whose keys are not worth a name each. */
export const MAX_KEYS = 200;

/** Notes a declaration. Another name in the same place, with the same `parts`, is taken for a rename. */
export function declareVariable(walk: Walk, owner: string, name: string, ...parts: Node[]): void {
  const key = qualify(owner, name);
  if (walk.variables.has(key)) return;
  // In `self.size = size`, the parameter may be renamed along with the field.
  const isParameter = (part: Node) => walk.table === walk.local && walk.tree.type(part) === "identifier";
  const hashOf = (part: Node) => (isParameter(part) ? 0 : (walk.hash(part) ?? 0));
  walk.variables.set(
    key,
    parts.length === 0 ? UNPAIRED : parts.reduce((sum, part) => (sum * 31 + hashOf(part)) & 0xffff, 0),
  );
}

/** Uses the field that a key of a literal names. */
export function useKey(
  walk: Walk,
  record: Term,
  key: Node,
  { name = walk.tree.source(key), isShorthand = false } = {},
): Term {
  if (record === UNKNOWN) return UNKNOWN;
  return walk.mark(walk.use(step(record, name), key, "use"), Mark.key | (isShorthand ? Mark.shorthandKey : 0));
}

/** Uses a record's fields as a whole. `node` is where a literal that does not fit them is reported. */
export function useLiteral(walk: Walk, record: Term, node: Node, given: Omit<CallShape, "hash">, variant = ""): void {
  if (record === UNKNOWN || node === NONE) return;
  const term = step(record, LITERAL + variant);
  walk.markCall(walk.use(term, node), { ...given, hash: 0 });
}
