// What the language's own collections, promises and utility types do with what they hold.
import { keptBy, takenBy } from "../../syntax/compound-terms.ts";
import { collectionOf, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";

/** Generic types whose values have the members of their first argument, and those that hold many of their last. */
const WRAPPERS = /^(Promise|PromiseLike|Readonly|Partial|Required|NonNullable|Awaited|Omit|Pick)$/;
const COLLECTIONS = /^((Readonly|Weak)?(Array|Set|Map)|(Async)?Itera(ble|tor)|IterableIterator|Record)$/;

const TAKES_ELEMENT = /^(get|at|pop|shift|find|findLast)$/;
const KEEPS_ELEMENTS = /^(filter|sort|toSorted|slice|splice|concat|reverse|toReversed|values)$/;

/** The type `name<items>`, where `base` is what the name stands for. */
export function applied(name: string, base: Term, items: Term[]): Term {
  if (items.length === 0) return base;
  if (WRAPPERS.test(name)) return items[0] ?? UNKNOWN;
  return COLLECTIONS.test(name) ? collectionOf(items.at(-1) ?? UNKNOWN) : base;
}

export function methodResult(method: Term): Term {
  if (TAKES_ELEMENT.test(method.step)) return takenBy(method);
  return KEEPS_ELEMENTS.test(method.step) ? keptBy(method) : resultOf(method);
}
