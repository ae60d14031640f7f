import type { Scope, Term } from "./scope.ts";
import type { Node } from "./syntax-tree.ts";

/** How many tests of one name are remembered. */
const MAX_TESTS = 8;

/** The nodes from `from` up to `to`. */
export type Stretch = [from: Node, to: Node];

/** Where a test such as `instanceof` has shown a variable to be of some type. */
export class Narrowings {
  private readonly byName = new Map<string, { holder: Scope | undefined; stretch: Stretch; term: Term }[]>();

  add(name: string, scope: Scope, stretches: Stretch[], term: Term): void {
    const holder = scope.holderOf(name);
    const tests = [...(this.byName.get(name) ?? []), ...stretches.map((stretch) => ({ holder, stretch, term }))];
    this.byName.set(name, tests.slice(-MAX_TESTS));
  }

  /** The variable is given another value. */
  forget(name: string): void {
    this.byName.delete(name);
  }

  at(name: string, scope: Scope, node: Node): Term | undefined {
    if (this.byName.size === 0) return undefined;
    const found = this.byName.get(name)?.findLast(({ stretch: [from, to] }) => from <= node && node < to);
    return found && found.holder === scope.holderOf(name) ? found.term : undefined;
  }
}
