// The places where a contract that binds only some types comes to bind this one.
import type { CodeAgent } from "../../model/code-agent.ts";
import type { Value } from "../../resolve/value.ts";
import type { FileFacts } from "../snapshot.ts";
import type { Hierarchy } from "./hierarchy.ts";
import type { Holder } from "./holders.ts";
import type { Place } from "./place-of-name.ts";

/** A value of one type is given where an interface is wanted. */
export interface UseAs extends Place {
  type: Holder;
  usedAs: Holder;
}

export async function usesAsInterfaces(file: FileFacts, hierarchy: Hierarchy): Promise<UseAs[]> {
  const handovers = file.references.contracts?.handovers ?? [];
  const trails = handovers.flatMap(([, value]) => value);
  const values = await hierarchy.finder.valuesAt(file, trails);
  const uses: UseAs[] = [];
  for (const [at, [from, , to, line, column, argument]] of handovers.entries()) {
    const [given, rival] = values[at] ?? [];
    const user = file.agents[from];
    if (!given?.isInstance || given.kind !== "class" || given.depth > 0 || rival || !user) continue;
    const wanted = await wantedAt(file, to, argument, hierarchy);
    if (wanted?.kind !== "class" || (wanted.path === given.path && wanted.name === given.name)) continue;
    const [type, usedAs] = await hierarchy.holdersOf([given, wanted]);
    if (type && usedAs?.agent?.type === "interface") uses.push({ user, line, column, type, usedAs });
  }
  return uses;
}

/** The calls that make an instance of a class. */
export async function creationsOf(type: CodeAgent, file: FileFacts, { finder }: Hierarchy): Promise<Place[]> {
  const { sites } = await finder.sitesIn(file, new Set([type.name]));
  // `cls()` may well make a class below it.
  return sites.filter(
    ({ call, written, reaches }) => call && written !== "cls" && reaches.some(({ agent }) => agent.id === type.id),
  );
}

async function wantedAt(
  file: FileFacts,
  trail: number,
  argument: number | undefined,
  { finder }: Hierarchy,
): Promise<Value | undefined> {
  const [[taker, rival] = []] = await finder.valuesAt(file, [trail]);
  if (!taker || rival) return undefined;
  if (argument === undefined) return taker.isInstance ? taker : undefined;
  if (taker.isInstance || taker.isUnbound || taker.kind === "outside") return undefined;
  // To call a type is to convert to it.
  if (taker.kind === "class") return taker;
  const home = await finder.snapshot.file(taker.path);
  const types = home?.references.contracts?.parameters.find(([name]) => name === taker.name)?.[1] ?? [];
  // The last parameter takes all the arguments that are left.
  const [[wanted] = []] = home ? await finder.valuesAt(home, [types[argument] ?? types.at(-1) ?? -1]) : [];
  return wanted;
}
