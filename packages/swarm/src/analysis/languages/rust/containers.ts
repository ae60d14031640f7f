// What Rust's own wrappers, collections and iterators do with what they hold. A wrapper is taken for its content.
import { Step } from "../../model/facts.ts";
import { firstOf, functionType, keptBy, parameterOf, takenBy } from "../../syntax/compound-terms.ts";
import { collectionOf, elementOf, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";

/** Generic types whose values lead to the methods of their first argument, and those that hold many of their last. */
const WRAPPERS = /^(Option|Result|Box|Rc|Arc|Weak|Cow|Pin|RefCell|Mutex|RwLock|Ref|RefMut|MutexGuard|NonNull)$/;
const COLLECTIONS = /^(Vec|VecDeque|BinaryHeap|(Hash|BTree|Index)(Set|Map)|(Into|DoubleEnded|ExactSize)?Iterator)$/;

/** Methods whose result, as far as names go, is the value that they are called on. */
const SAME_VALUE =
  /^(unwrap(_or\w*)?|expect|clone|cloned|to_owned|as_(ref|mut|deref(_mut)?)|borrow(_mut)?|lock|upgrade|ok|ok_or(_else)?|map_err|(with_)?context)$/;
const TAKES_ELEMENT =
  /^((get|first|last|peek)(_mut)?|pop(_front|_back)?|next(_back)?|nth|find|remove|(min|max)_by(_key)?)$/;
const KEEPS_ELEMENTS =
  /^(iter(_mut)?|into_iter|(into_)?values(_mut)?|drain|rev|filter|(skip|take)(_while)?|peekable|copied|as_(mut_)?slice|to_vec)$/;
/** Methods of collections that pass each element to a closure, and those of `Option` and `Result` that pass the content. */
const VISITS_ELEMENTS = /^(retain(_mut)?|sort(_unstable)?_by(_key)?)$/;
const VISITS_CONTENT = /^(map(_or(_else)?)?|and_then|is_(some|ok)_and|is_none_or)$/;

/** The type `name<items>`, where `base` is what the name stands for. */
export function applied(name: string, base: Term, items: Term[]): Term {
  if (WRAPPERS.test(name)) return items[0] ?? UNKNOWN;
  return COLLECTIONS.test(name) ? collectionOf(items.at(-1) ?? UNKNOWN) : base;
}

export function methodResult(receiver: Term, method: Term): Term {
  if (SAME_VALUE.test(method.step)) return receiver;
  if (TAKES_ELEMENT.test(method.step)) return takenBy(method);
  return KEEPS_ELEMENTS.test(method.step) ? keptBy(method) : resultOf(method);
}

/** The type of a closure that is a method's argument. */
export function closureFor(receiver: Term, method: Term, index: number): Term {
  const isIterator = receiver.step.startsWith(Step.keeping);
  let passed = VISITS_CONTENT.test(method.step) ? receiver : UNKNOWN;
  if (isIterator || VISITS_ELEMENTS.test(method.step)) passed = elementOf(receiver);
  const parameters = method.step === "fold" ? [UNKNOWN, passed] : [passed, /_by$/.test(method.step) ? passed : UNKNOWN];
  return firstOf([parameterOf(method, index), functionType(parameters, UNKNOWN)]);
}
