import { Mark } from "../model/facts.ts";
import type { Scope, Term } from "./scope.ts";
import type { Use, Walk } from "./walk.ts";

/** Gives uses the marks that depend on the rest of the file, and returns those that tell anything new. */
export function markUses({ uses, guards, tree }: Walk): Use[] {
  /** The use that spells each member. A variable that holds the member has the very same term. */
  const origins = new Map<Term, Use>();
  const [guardsImport, guardsOther] = [coveredBy(guards), coveredBy(guards.filter(({ onlyImports }) => !onlyImports))];
  for (const use of uses) {
    const at = use.text?.start ?? tree.start(use.node);
    if ((use.kind === "import" ? guardsImport : guardsOther)(at)) use.marks |= Mark.guarded;
    if (!use.term.scope && (use.term.base || use.kind === "import") && !origins.has(use.term))
      origins.set(use.term, use);
  }
  return uses.filter((use) => {
    const origin = origins.get(use.term.scope ? (boundIn(use.term.scope, use.term.step) ?? use.term) : use.term);
    if (!origin || origin === use) return true;
    if (origin.kind === "import") {
      use.marks |= origin.marks & Mark.guarded;
      return true;
    }
    use.marks |= Mark.indirect;
    return use.kind !== "use" || use.from !== origin.from;
  });
}

/** Guards the line that each match of a comment is on, or the line that many below it. */
export function guardLines({ tree: { text }, guards }: Walk, comment: RegExp, below: 0 | 1): void {
  const endOfLine = (from: number): number => (text.includes("\n", from) ? text.indexOf("\n", from) : text.length);
  for (const { index } of text.matchAll(comment)) {
    const start = below ? endOfLine(index) + 1 : text.lastIndexOf("\n", index) + 1;
    guards.push({ start, end: endOfLine(start) });
  }
}

/** Tells whether an offset lies in any of these ranges, by bisection: a file of tests has thousands. */
function coveredBy(ranges: { start: number; end: number }[]): (offset: number) => boolean {
  const sorted = ranges.toSorted((a, b) => a.start - b.start);
  let furthest = 0;
  const reaches = sorted.map(({ end }) => {
    furthest = Math.max(furthest, end);
    return furthest;
  });
  return (offset) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle]?.start ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low > 0 && offset < (reaches[low - 1] ?? 0);
  };
}

function boundIn(from: Scope, name: string): Term | undefined {
  for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
    const term = scope.hoisted?.get(name);
    if (term) return term;
  }
  return undefined;
}
