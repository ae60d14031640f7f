// Overloads are functions of one owner and one name, told apart by the types of their parameters. A function that has
// such siblings is `Box.add(int,String)`, and one that has none is just `Box.add`. No name depends on their order.
import type { CodeAgent } from "./code-agent.ts";
import type { CallShape } from "./facts.ts";
import { callFits, type Shape } from "./signatures.ts";

interface Named {
  name: string;
  qualifiedName: string;
}

/** One type as it stands in a name: with no package, no type arguments, and nothing that splits a name or a list. */
export function typeLabel(type: string): string {
  let label = type.replace(/\.\.\./g, "[]");
  while (/<[^<>]*>/.test(label)) label = label.replace(/<[^<>]*>/g, "");
  return label
    .replace(/[\p{ID_Continue}$]*\s*(?:\.|::)\s*/gu, "")
    .replace(/[(),:#]/g, " ")
    .replace(/\s+/g, " ")
    .replace(/ ?([^\p{ID_Continue}$ ]) ?/gu, "$1")
    .trim();
}

/** For `Shape.overload`, from the parameters' types as the source spells them. */
export function overloadOf(types: string[]): string {
  return types.map(typeLabel).join(",");
}

/** What a construct shares with its overloads and other namesakes: `Box.add` of `Box.add(int)` and of `Box.add#2`. */
export function familyOf({ name, qualifiedName }: Named): string {
  const plain = qualifiedName.replace(/#\d+$/, "");
  // A test's title or an operator may end in brackets of its own.
  return plain.endsWith(`.${name}`) || plain === name || plain === `import ${name}` ? plain : withoutOverload(plain);
}

export function withoutOverload(qualifiedName: string): string {
  return qualifiedName.endsWith(")") ? qualifiedName.replace(/\([^().]*\)$/, "") : qualifiedName;
}

/** The name that fits a function whether or not it has overloads today. */
export function fullNameOf(function_: Named & { shape: Shape | null }): string {
  const overload = function_.shape?.overload;
  return overload === undefined ? function_.qualifiedName : `${familyOf(function_)}(${overload})`;
}

/**
 * The function that a name meant before overloads came or went. `Box.add(int)` still names one that is alone now, and
 * `Box.add` the one that was there before the others.
 */
export function overloadNamed(name: string, agents: CodeAgent[]): CodeAgent | undefined {
  const plain = withoutOverload(name);
  const family = agents.filter((agent) => agent.shape?.overload !== undefined && familyOf(agent) === plain);
  if (plain !== name) {
    const types = overloadOf(name.slice(plain.length + 1, -1).split(","));
    return family.find(({ shape }) => shape?.overload === types);
  }
  const [eldest, next] = family.sort((a, b) => a.born - b.born);
  return eldest?.born === next?.born ? undefined : eldest;
}

export function areOverloads(one: { shape: Shape | null }, other: { shape: Shape | null }): boolean {
  const [a, b] = [one.shape?.overload, other.shape?.overload];
  return a !== undefined && b !== undefined && a !== b;
}

/** The overloads that a call may mean. There are several where only a compiler can tell, and none if it fits none. */
export function chooseOverloads<T extends { shape: Shape }>(candidates: T[], call: CallShape): T[] {
  const fitting = candidates.filter(({ shape }) => callFits(shape, call));
  return fitting.filter((each) => !fitting.some((rival) => beats(rival.shape, each.shape, call)));
}

/** Whether each argument has just the type that an overload declares, so that no other can be meant. */
export function isExactCall(shape: Shape, { count, types = [] }: CallShape): boolean {
  return shape.parameters.length === count && typesOf(shape).every((type, at) => type === types[at]);
}

/** Whether a method has the parameters of a declaration. One whose type is generic matches any. */
export function hasSameParameters(own: Shape, declared: Shape): boolean {
  const [owns, declareds] = [typesOf(own), typesOf(declared)];
  const isGeneric = (at: number) => [own, declared].some(({ parameters }) => parameters[at]?.type === undefined);
  return owns.length === declareds.length && owns.every((type, at) => type === declareds[at] || isGeneric(at));
}

/** One overload wins if it takes the arguments as they are wherever the two differ. */
function beats(one: Shape, other: Shape, { count, types = [] }: CallShape): boolean {
  if (one.overload === other.overload || one.parameters.length !== count) return false;
  const others = typesOf(other);
  return typesOf(one).every((type, at) => type === types[at] || type === others[at]);
}

function typesOf({ overload }: Shape): string[] {
  return overload ? overload.split(",") : [];
}
