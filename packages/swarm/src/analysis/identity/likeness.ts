import type { Construct } from "../model/construct.ts";
import { similarity } from "../model/similarity.ts";

export type Body = Pick<Construct, "name" | "type" | "bodyHash" | "size" | "sketch">;

/** Below this many tokens, unrelated bodies are often equal. */
export const DISTINCTIVE_SIZE = 10;
/** Below this many, unrelated bodies are often alike. */
export const COMPARABLE_SIZE = 20;
/** A match must beat every rival by this much. */
const MARGIN = 0.1;

/** The likeness of equal bodies. That of any others is from 0 to 1. */
export const SAME_BODY = 2;

/** A function may become a method, and a class may not. */
export function kindOf({ type }: Pick<Construct, "type">): string {
  return type === "method" ? "function" : type;
}

export function withoutOrdinals(name: string): string {
  return name.includes("#") ? name.replace(/#\d+(?=\.|$)/g, "") : name;
}

/** `SAME_BODY`, or else how alike two bodies are, or 0 where that says nothing. */
export function likeness(a: Body, b: Body): number {
  if (kindOf(a) !== kindOf(b)) return 0;
  if (a.bodyHash === b.bodyHash) return SAME_BODY;
  return Math.min(a.size, b.size) < COMPARABLE_SIZE ? 0 : similarity(a.sketch, b.sketch);
}

/** The pairs in which each side is clearly the other's best match. In doubt, there is no pair. */
export function clearPairs<A, B>(as: A[], bs: B[], score: (a: A, b: B) => number, threshold: number): [A, B][] {
  const bestOfB = new Map<B, Ranking<A>>();
  const bestOfA = as.map((a) => {
    let ranking: Ranking<B> | undefined;
    for (const b of bs) {
      const value = score(a, b);
      if (value <= threshold - MARGIN) continue;
      ranking = rank(ranking, b, value);
      bestOfB.set(b, rank(bestOfB.get(b), a, value));
    }
    return { a, ranking };
  });
  const isClear = ({ first, second }: Ranking<unknown>): boolean => first >= threshold && first - second >= MARGIN;
  return bestOfA.flatMap(({ a, ranking }): [A, B][] => {
    const back = ranking && bestOfB.get(ranking.best);
    return ranking && back?.best === a && isClear(ranking) && isClear(back) ? [[a, ranking.best]] : [];
  });
}

interface Ranking<T> {
  best: T;
  first: number;
  second: number;
}

function rank<T>(ranking: Ranking<T> | undefined, item: T, value: number): Ranking<T> {
  if (!ranking || value > ranking.first) return { best: item, first: value, second: ranking?.first ?? -1 };
  return { ...ranking, second: Math.max(ranking.second, value) };
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
