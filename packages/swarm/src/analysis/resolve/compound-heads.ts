import { Head, own, type Trail } from "../model/facts.ts";
import { altered, merge, NOTHING, narrowable, type Value, value } from "./value.ts";

interface Follower {
  follow(path: string, trail: Trail): readonly Value[];
  lineage(type: Value): Value[];
}

/** Follows the heads that hold other trails: alternatives, and types that are written in place. */
export class CompoundHeads {
  readonly #parts = new Map<string, Record<string, Trail>>();

  constructor(private readonly evaluator: Follower) {}

  valuesOf(path: string, head: string): readonly Value[] {
    if (head[0] === Head.inline) return [altered(value("inline", path, head), { isInstance: true })];
    const trails = Object.values(this.#partsOf(path, head));
    if (head[0] === Head.union) {
      const sides = trails.map((trail) => this.evaluator.follow(path, trail));
      return sides.every(([first]) => first && first.kind !== "outside") ? narrowable(merge(sides)) : NOTHING;
    }
    if (head[0] === Head.anyOf) {
      const found = merge(trails.map((trail) => this.evaluator.follow(path, trail)));
      // The function in `callback ?? fallback` is seldom the one that a later call is written for.
      return found.filter(({ kind, isInstance }) => isInstance || !["function", "method", "property"].includes(kind));
    }
    for (const trail of trails) {
      const found = this.evaluator.follow(path, trail);
      if (found.some(({ kind }) => kind !== "outside")) return found;
    }
    return NOTHING;
  }

  /** Takes a step from a type that is written in place, or from a name for one. */
  step(from: Value, step: string): readonly Value[] {
    if (from.depth > 0) return NOTHING;
    const type = this.evaluator.lineage(from).find(({ kind, depth }) => kind === "inline" && depth === 0);
    const trail = type && own(this.#partsOf(type.path, type.name), step);
    return type && trail ? this.evaluator.follow(type.path, trail) : NOTHING;
  }

  /** They are kept, since the evaluator knows a trail again by its identity. */
  #partsOf(path: string, head: string): Record<string, Trail> {
    const key = `${path}\0${head}`;
    const parts: Record<string, Trail> = this.#parts.get(key) ?? JSON.parse(head.slice(1));
    this.#parts.set(key, parts);
    return parts;
  }
}
