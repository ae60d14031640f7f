import type { CallShape } from "./facts.ts";
import { ANY_TYPE, type Parameter, type TypeHash } from "./parameter.ts";
import type { FunctionHead } from "./prototypes.ts";

export type { Parameter, TypeHash };

/** What a function's callers rely on. The receiver is not among the parameters, unless any call may pass it as one. */
export interface Shape {
  parameters: Parameter[];
  result?: TypeHash;
  /** Words for whatever else changes how it is called, such as `async`, `static` or `get`. */
  manner?: string;
  /** If it has these, a call must fit one of them, whatever its own parameters are. */
  overloads?: Shape[];
  /** Set where each overload is a function of its own. It tells this one from the others: see `overloadOf`. */
  overload?: string;
  /** It says that it overrides something, which would take its calls if it were gone. */
  isOverride?: true;
  /** Set where a prototype and a definition must agree. */
  head?: FunctionHead;
  /** A decorator, an attribute or a declared type may have given it other parameters. */
  isWrapped?: true;
  /** Calls come to an override instead, and nothing holds that to these parameters. */
  isPlaceholder?: true;
}

/** Whether a call that was right before the change may be wrong after it. */
export function isBreaking(before: Shape, after: Shape): boolean {
  if (before.overloads || after.overloads) {
    return (before.overloads ?? [before]).some((old) =>
      (after.overloads ?? [after]).every((now) => isBreaking(old, now)),
    );
  }
  if (before.manner !== after.manner || !covers(before.result, after.result)) return true;
  const oldOrder = before.parameters.filter(isPositional);
  const newOrder = after.parameters.filter(isPositional);
  const kept = new Set<Parameter>();

  for (const old of before.parameters) {
    const now = successor(old, oldOrder, newOrder, after);
    if (!now || !covers(now.type, old.type) || (old.optional && !now.optional)) return true;
    kept.add(now);
  }
  const added = after.parameters.filter((parameter) => !kept.has(parameter));
  // A new place before `*rest` takes an argument that used to go there.
  const hadRest = before.parameters.some(({ by }) => by === "rest");
  return added.some((parameter) => isRequired(parameter) || (hadRest && isPositional(parameter)));
}

/** Whether a call's count of arguments, its keywords and its literals suit a function. True when that cannot be told. */
export function callFits(shape: Shape, call: CallShape): boolean {
  if (shape.overloads) return shape.overloads.some((overload) => callFits(overload, call));
  const { parameters } = shape;
  const positional = parameters.filter(isPositional);
  if (call.count > positional.length && !parameters.some(({ by }) => by === "rest")) return false;
  if (positional.some((parameter, at) => refuses(parameter, call.literals?.[at]))) return false;

  const given = new Set(positional.slice(0, call.count));
  for (const keyword of call.keywords ?? []) {
    const parameter = parameters.find((each) => each.name === keyword && takesKeyword(each));
    if (parameter ? given.has(parameter) : !parameters.some(({ by }) => by === "keywords")) return false;
    if (parameter) given.add(parameter);
  }
  return call.spread === true || parameters.every((parameter) => given.has(parameter) || !isRequired(parameter));
}

function refuses({ primitive }: Parameter, literal = "_"): boolean {
  return primitive !== undefined && literal !== "_" && literal !== primitive;
}

/** The parameter that now takes what `old` took, however that was given. */
function successor(old: Parameter, oldOrder: Parameter[], newOrder: Parameter[], after: Shape): Parameter | undefined {
  if (old.by === "keyword") return after.parameters.find((each) => each.name === old.name && takesKeyword(each));
  if (!isPositional(old)) return after.parameters.find(({ by }) => by === old.by);

  const now = newOrder[oldOrder.indexOf(old)];
  if (old.by === "either") return now?.by === "either" && now.name === old.name ? now : undefined;
  if (!now) return after.parameters.find(({ by }) => by === "rest");
  if (now.name === old.name) return now;
  // Another name in the same place is a rename, unless one of the two has only moved.
  const moved = (name: string, order: Parameter[]) => /[^_]/.test(name) && order.some((each) => each.name === name);
  return moved(old.name, newOrder) || moved(now.name, oldOrder) ? undefined : now;
}

/** Declaring a type for the first time, or no longer, changes no call. */
function covers(wide: TypeHash | undefined, narrow: TypeHash | undefined): boolean {
  if (wide === undefined || narrow === undefined) return true;
  const members = [wide].flat();
  return members.includes(ANY_TYPE) || [narrow].flat().every((member) => members.includes(member));
}

function isPositional({ by }: Parameter): boolean {
  return by === undefined || by === "either";
}

function takesKeyword({ by }: Parameter): boolean {
  return by === "either" || by === "keyword";
}

export function isRequired({ optional, by }: Parameter): boolean {
  return !optional && by !== "rest" && by !== "keywords";
}
