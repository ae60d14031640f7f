// The little that Remora knows of Java's own library.
import { words } from "../../syntax/rules.ts";

export const OBJECT_METHODS: ReadonlySet<string> = new Set(
  words("clone equals finalize getClass hashCode notify notifyAll toString wait"),
);

/** Those that a class can override, with their parameters. */
export const OBJECT_OVERRIDES = words("clone() equals(Object) finalize() hashCode() toString()");

const OF_THROWABLE = `addSuppressed fillInStackTrace getCause getLocalizedMessage getMessage getStackTrace getSuppressed
  initCause printStackTrace setStackTrace`;
export const OF_ENUM = words("compareTo describeConstable getDeclaringClass name ordinal valueOf values");

/** The methods of common supertypes. Below one of these, a class still has no member that we cannot name. */
export const KNOWN_SUPERTYPES: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    "java.lang.Object java.lang.Cloneable java.io.Serializable java.util.RandomAccess java.util.EventListener": "",
    "java.lang.AutoCloseable java.io.Closeable": "close",
    "java.lang.Comparable": "compareTo",
    "java.lang.Iterable": "forEach iterator spliterator",
    "java.lang.Runnable": "run",
    "java.util.Iterator": "forEachRemaining hasNext next remove",
    "java.util.concurrent.Callable": "call",
    "java.util.function.Supplier": "get",
    "java.util.function.Consumer java.util.function.BiConsumer": "accept andThen",
    "java.util.function.Function java.util.function.BiFunction": "andThen apply compose",
    "java.lang.Throwable java.lang.Error java.lang.Exception java.lang.RuntimeException java.io.IOException":
      OF_THROWABLE,
    "java.lang.IllegalArgumentException java.lang.IllegalStateException": OF_THROWABLE,
  }).flatMap(([types, methods]) => words(types).map((type) => [type, methods ? words(methods) : []])),
);

/** Types of `java.lang`, which need no import. */
export const BUILTINS: ReadonlySet<string> = new Set(
  words(`Boolean Byte CharSequence Class Deprecated Double Exception Float FunctionalInterface
  IllegalArgumentException IllegalStateException Integer Long Math NullPointerException Object Override
  RuntimeException SafeVarargs Short String StringBuffer StringBuilder SuppressWarnings System Thread Throwable
  UnsupportedOperationException Void`),
);

/** Types whose last argument is what they hold. */
export const CONTAINERS: ReadonlySet<string> = new Set(
  words(`ArrayDeque ArrayList Collection Deque HashMap HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Map
  Optional Queue Set stream.Stream TreeMap TreeSet`)
    .map((type) => `java.util.${type}`)
    .concat("java.lang.Iterable"),
);
export const GIVES_ELEMENT = /^(get|getFirst|getLast|getOrDefault|next|orElse|orElseThrow|peek|poll|pop)$/;
export const KEEPS_ELEMENTS = /^(distinct|filter|findAny|findFirst|iterator|limit|skip|sorted|stream|subList|values)$/;
export const PASSES_ELEMENT = /^(allMatch|anyMatch|filter|flatMap|forEach|ifPresent|map|mapToInt|noneMatch|removeIf)$/;

/** For each type, those that can be passed for it. */
export const NARROWER: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    int: "byte short char",
    long: "byte short char int",
    float: "byte short char int long",
    double: "byte short char int long float",
    CharSequence: "String StringBuffer StringBuilder",
    List: "ArrayList LinkedList",
    Set: "HashSet LinkedHashSet TreeSet",
    Map: "HashMap LinkedHashMap TreeMap",
    Collection: "List ArrayList LinkedList Set HashSet LinkedHashSet TreeSet",
    Iterable: "Collection List ArrayList LinkedList Set HashSet LinkedHashSet TreeSet",
  }).map(([type, others]) => [type, words(others)]),
);
