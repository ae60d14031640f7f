// What the parser learns from one file alone, in a form that is the same for every language and survives JSON.
import type { ContractFacts } from "./contracts.ts";
import type { Parameter } from "./parameter.ts";

/**
 * An expression, reduced to how one gets to its value: a head, then steps. A step is a member's name or one of
 * `Step`. `os.path.join` is `["<os", "path", "join"]`, and `self` is `["@Config", "!"]`.
 */
export type Trail = string[];

/** The first character of a trail's head. */
export const Head = {
  /** The definition of this file whose qualified name follows, or with no name the file's top level. */
  definition: "@",
  /** All that this file binds to the qualified name that follows. */
  entry: "=",
  /** The module that the rest names, as the source spells it. */
  module: "<",
  /** Something the language or the runtime supplies. */
  outside: "-",
  /** Where names that nothing here binds are looked for. They are kept for `mentions`. */
  globals: "~",
  unknown: "?",
  /** Where a bare name is looked up from: the class or namespace that follows. Only for a language with `includes`. */
  scope: "#",
  // After each of the next four comes a JSON object of trails.
  /** Any of them. */
  anyOf: "|",
  /** The sides of a declared union. It is known only if they all are. */
  union: "+",
  /** The first of them that leads into the project. */
  firstOf: "/",
  /** A value of a type that is written in place, such as a callback's. Each key is a step that can be taken from it. */
  inline: "{",
} as const;

export function isCompound(head: string): boolean {
  return head[0] === Head.anyOf || head[0] === Head.union || head[0] === Head.firstOf || head[0] === Head.inline;
}

export const Step = {
  /** What a call gives. A number may follow, for a result other than the first. */
  result: "(",
  instance: "!",
  /** A list, map or other collection of this. */
  collection: "+",
  /** A number may follow, for a place in a tuple. */
  element: "[",
  /** The base classes. */
  base: "^",
  /** The inside of a class, where a bare name is a member of it, or of a class around it, or else the file's. */
  enclosing: ";",
  /** A type parameter with this bound. It has the bound's members, but to name it is not to name the bound. */
  bounded: "&",
  /** What a function declares for the parameter whose index follows. */
  parameter: ":",
  /** An instance of a type that a comment names. Comments often name what the file does not import. */
  documented: "'",
  /** An element of a collection. Of anything else, the result of the method whose name follows. */
  taking: "%",
  /** A collection itself. Of anything else, the result of the method whose name follows. */
  keeping: "=",
} as const;

/** Whether a step is a member's name. */
export function isName(step: string): boolean {
  return !"(!+[^&:'%=;".includes(step.charAt(0));
}

/** Whether a step from something outside the project leads outside. What is ours may be held by a library, passed on by one, or called a mere `Object` in a comment. */
export function staysOutside(step: string): boolean {
  return step[0] !== Step.element && step !== Step.documented && step[0] !== Step.parameter;
}

/**
 * - `method` takes its receiver as the first argument when it is called through its class; any other is a `function`.
 * - `property` is called by being read.
 * - `type` exists only in annotations.
 * - `namespace` has members but is not a construct: an inline module, or a table or object of functions.
 * - `stub` only declares what a later definition of the same name does.
 * - `prototype` declares a function that may be defined in another file. Calls lead to it as to a `function`.
 */
export type DefinitionKind = "function" | "method" | "property" | "class" | "type" | "namespace" | "stub" | "prototype";

/** What other files can reach in this one. Of the bodies of functions, only the fields that they set show here. */
export interface Outline {
  /** By qualified name. */
  definitions: Record<string, DefinitionKind>;
  /** A class's bases, or a function's results. */
  types: Record<string, Trail[]>;
  /** Imports, exports, variables and fields by qualified name, each with all it may be. `*` holds wildcard imports. */
  aliases: Record<string, Trail[]>;
  /** The declared types of a function's parameters. They give a callback that is passed to it the types of its own. */
  parameters?: Record<string, Trail[]>;
  /** The shapes of the functions that can have overloads, by which a call chooses among them. */
  signatures?: Record<string, { parameters: Parameter[]; overload: string }>;
  /** What a function's body returns, if it declares no result. */
  returned?: Record<string, Trail[]>;
  /** The package that the file says it is in. Files of one folder share names only within a package. */
  package?: string;
  /** The other packages whose types the file may name without importing each. */
  opens?: string[];
  /** The names that a wildcard import of this file takes, if it lists them. */
  listed?: string[];
  /**
   * What gets names in ways that we cannot follow, such as by a macro or `__getattr__`. The file itself is `""`.
   * A member's qualified name says that just this member may come from elsewhere.
   */
  dynamic?: string[];
  /** By qualified name, the types that are made by listing their fields. */
  records?: Record<string, RecordShape>;
  /** A definition that has no construct but the file, as a component that fills one. A use of it is a use of the file. */
  itself?: string;
}

/** What a literal of a struct or an interface, or a call of a dataclass, must give. */
export interface RecordShape {
  /** Without those of its bases. Undefined where only a library knows which are needed. */
  fields?: Parameter[];
  /** How many of its bases are a library's, and known to add no field. */
  plainBases?: number;
  /** What its fields are called in a message, if not fields. */
  noun?: string;
  /** A key that is none of its fields is passed on to something else. */
  passesOthersOn?: true;
  /** Nothing but the lack of a default says that a field is required, and the code may well run without it. */
  isLenient?: true;
}

/** For `plainBases`, in a language where no base adds to a literal. */
export const ALL_BASES = -1;

/** The last step of the trail that a literal or a pattern of a record uses. A variant's name may follow. */
export const LITERAL = "{}";

/** An entry of an outline's table. One that came from JSON would also answer to names such as `constructor`. */
export function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Languages with explicit exports keep them as aliases below this name, which is also that of a lone export. */
export const EXPORTS = "export";

/** In a language with `includes`, the alias that holds the namespaces whose names a namespace takes in. */
export const USING = "(using)";

/** There too, what starts the name in `struct list`. It means the plain name, unless something is bound under it. */
export const TAG = "tag:";

export const EDGE_KINDS = ["use", "type", "import", "inherit", "call"] as const;
export type EdgeKind = (typeof EDGE_KINDS)[number];

/** What this file uses. */
export interface References {
  /** Trails, sharing their beginnings: number `n` is trail `bases[n]` (-1 for none) and then `words[steps[n]]`. */
  bases: number[];
  steps: number[];
  words: string[];
  /**
   * Rows, end to end: the construct, the trail, the word that is written, the index in `EDGE_KINDS`, and the line
   * and column of the name.
   * A call goes on with its count of arguments, their hash and a word of its keywords, where `*` is a spread
   * and a leading `=` marks its literals. A leading `~` marks its types, with `~` for their spaces too.
   */
  uses: number[];
  /** What function bodies define, and so only this file can reach. */
  local: Outline;
  contracts?: ContractFacts;
  /** Pairs, end to end: where a row of `uses` starts, and the sum of its `Mark`s. Most rows have none. */
  marks?: number[];
  /**
   * The constants, variables, fields and variants that the file declares, in order and by qualified name. Each has a
   * hash of its type and value, or `UNPAIRED`.
   */
  variables?: Record<string, number>;
}

/** In place of the hash of a name that is never taken to be renamed, such as an import's. */
export const UNPAIRED = -1;

/** What the code around a use says about it. */
export const Mark = {
  /** Its author expects that it may fail, as under `except ImportError` or `@ts-expect-error`. */
  guarded: 1,
  /** The file assigns to it, which in some languages makes it. */
  assigned: 2,
  /** It spells a variable that holds the thing, and not the thing's own name. */
  indirect: 4,
  /** It names a field in a literal, or as a keyword in a call of a class. */
  key: 8,
  /** In `{ name }` one word is both key and variable. These say which of the two the use is. */
  shorthandKey: 16,
  shorthandValue: 32,
  /** It is the name in a function's definition, and leads to that function's prototypes. */
  defines: 64,
  /** Only some builds compile it, or only a macro knows what it means. A break there is a guess, but a rename is safe. */
  unsure: 128,
  /** The code asks whether the name exists, so only a rename concerns it. */
  tested: 256,
  /** It is a call with a macro among its arguments, which may stand for several. */
  expands: 512,
  /** It imports a file that the build may also find outside the project. */
  searched: 1024,
  /** It stands in code that may pass any number of arguments, though other files of its language may not. */
  lenient: 2048,
} as const;

export const USE_LENGTH = 6;
export const CALL_LENGTH = 9;
export const CALL = EDGE_KINDS.indexOf("call");

/** The arguments of one call. */
export interface CallShape {
  /** How many are given by position. A receiver is one of them only where it is among a shape's parameters. */
  count: number;
  keywords?: string[];
  /** Some are unpacked, so there may be any number more. */
  spread?: true;
  /** A letter for each that is given by position: its `Primitive` if it is a string or a number, or else `_`. */
  literals?: string;
  /** For choosing among overloads: the `typeLabel` of each that is given by position, or `""` if it is not known. */
  types?: string[];
  /** Of their text, blind to formatting. */
  hash: number;
}
