import { Mark } from "../model/facts.ts";
import { NOT_YET, type Scope, type Term } from "./scope.ts";
import type { Use, Walk } from "./walk.ts";

/** Gives uses the marks that depend on the rest of the file, and returns those that tell anything new. */
export function markUses(walk: Walk): Use[] {
  const { uses } = walk;
  if (walk.guards.length > 0) markGuarded(walk);
  // A variable that holds a member has the very same term as the use that spells it.
  uses.forEach(({ term, kind }, index) => {
    if (term.firstUse === NOT_YET && (term.base || (kind === "import" && !term.scope))) term.firstUse = index;
  });
  return uses.filter((use) => {
    const { firstUse } = use.term.scope ? (boundIn(use.term.scope, use.term.step) ?? use.term) : use.term;
    const origin = firstUse === NOT_YET ? undefined : uses[firstUse];
    if (!origin || origin === use) return true;
    if (origin.kind === "import") {
      use.marks |= origin.marks & Mark.guarded;
      return true;
    }
    use.marks |= Mark.indirect;
    return use.kind !== "use" || use.from !== origin.from;
  });
}

function markGuarded({ uses, guards, tree }: Walk): void {
  const [guardsImport, guardsOther] = [coveredBy(guards), coveredBy(guards.filter(({ onlyImports }) => !onlyImports))];
  uses.forEach((use) => {
    const at = use.text?.start ?? tree.start(use.node);
    if (use.kind === "import" ? guardsImport(at) : guardsOther(at)) use.marks |= Mark.guarded;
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

/** Tells whether an offset lies in any of these ranges. A file of tests has thousands, and asks nearly in order. */
function coveredBy(ranges: { start: number; end: number }[]): (offset: number) => boolean {
  const sorted = ranges.toSorted((a, b) => a.start - b.start);
  const starts = Int32Array.from(sorted, ({ start }) => start);
  let furthest = 0;
  const reaches = Int32Array.from(sorted, ({ end }) => {
    furthest = Math.max(furthest, end);
    return furthest;
  });
  /** How many ranges start at or before the last offset. */
  let passed = 0;
  return (offset) => {
    while (passed < starts.length && (starts[passed] ?? 0) <= offset) passed++;
    while (passed > 0 && (starts[passed - 1] ?? 0) > offset) passed--;
    return passed > 0 && offset < (reaches[passed - 1] ?? 0);
  };
}

function boundIn(from: Scope, name: string): Term | undefined {
  for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
    const term = scope.hoisted?.get(name);
    if (term) return term;
  }
  return undefined;
}
