import type { DefinitionKind } from "../model/facts.ts";

/** How many things a name may turn out to be. */
const MAX_VALUES = 8;
/** Overloads are known by their brackets, and count apart. */
const MAX_OVERLOADS = 256;

/** One thing that an expression may be. */
export interface Value {
  /** An `inline` type is written in place. Its name is the head that describes it. */
  kind: DefinitionKind | "module" | "inline" | "outside";
  path: string;
  /** Its qualified name. For a module, that below which its names are kept. */
  name: string;
  /** A value of this type, not the type itself. */
  isInstance: boolean;
  /** How many collections it lies inside. */
  depth: number;
  /** A method reached through its class, whose first argument is the receiver. */
  isUnbound: boolean;
  /** One of the sides of a declared union. A test that we cannot read may have ruled it out. */
  isNarrowable: boolean;
  /** A class as its own code sees it: see `Step.enclosing`. */
  isEnclosing: boolean;
  /** Set if we came here only because the project does not have what the code names. */
  lack: Lack | undefined;
}

/** Something that code names, and that is not where the code looks for it. It may be a mistake, or a library's. */
export type Lack =
  | { of: "module"; specifier: string; importer: string }
  | { of: "global"; name: string }
  | { of: "member"; name: string; holder: Value };

/** No value at all means that nothing is known. This one is known to lie outside the project. */
export const OUTSIDE: readonly Value[] = [value("outside", "", "")];
export const NOTHING: readonly Value[] = [];

export function value(kind: Value["kind"], path: string, name: string): Value {
  return {
    kind,
    path,
    name,
    isInstance: false,
    depth: 0,
    isUnbound: false,
    isNarrowable: false,
    isEnclosing: false,
    lack: undefined,
  };
}

/** A copy with some changes. A spread would give V8 a new layout at each place, which slows all that reads values. */
export function altered(from: Value, changes: Partial<Value>): Value {
  const { kind, path, name, isInstance, depth, isUnbound, isNarrowable, isEnclosing, lack } = from;
  return Object.assign({ kind, path, name, isInstance, depth, isUnbound, isNarrowable, isEnclosing, lack }, changes);
}

export function lacking(lack: Lack): readonly Value[] {
  return [altered(value("outside", "", ""), { lack })];
}

/** Marks the sides of a union, or what a step from them leads to. Where that is one thing, there is no doubt left. */
export function narrowable(values: readonly Value[]): readonly Value[] {
  return values.map((each) => altered(each, { isNarrowable: values.length > 1 }));
}

/** Equal for the same thing missing from the same place. */
export function lackKey(lack: Lack): string {
  if (lack.of === "member") return `${lack.holder.path}\0${lack.holder.name}\0${lack.name}`;
  return lack.of === "module" ? `${lack.importer}\0${lack.specifier}` : lack.name;
}

export function isSame(a: Value, b: Value): boolean {
  return a.name === b.name && a.path === b.path && a.isInstance === b.isInstance && a.depth === b.depth;
}

/** Joins alternatives. What lies outside the project counts only when there is nothing else. */
export function merge(groups: (readonly Value[])[]): readonly Value[] {
  const values: Value[] = [];
  let isOutside = false;
  for (const group of groups) {
    for (const each of group) {
      if (each.kind === "outside") isOutside = true;
      else if (
        values.length < (each.name.endsWith(")") ? MAX_OVERLOADS : MAX_VALUES) &&
        !values.some((other) => isSame(each, other))
      )
        values.push(each);
    }
  }
  if (values.length > 0 || !isOutside) return values;
  // A name is lacking only if every alternative lacks it.
  return groups.every(([first]) => first?.lack) ? (groups[0] ?? OUTSIDE) : OUTSIDE;
}
