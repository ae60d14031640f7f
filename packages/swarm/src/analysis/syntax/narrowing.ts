import type { Scope, Term } from "./scope.ts";
import type { Node, SyntaxTree } from "./syntax-tree.ts";

/** How many tests of one name are remembered. */
const MAX_TESTS = 8;

/** The nodes from `from` up to `to`. */
type Stretch = [from: Node, to: Node];

/** The code that runs only if a test holds. The node types are those of Python and JavaScript. */
export function guardedBy(tree: SyntaxTree, test: Node): Stretch[] {
  const whole = (node: Node): Stretch => [node, tree.skip(node)];
  const stretches: Stretch[] = [];
  let holds = true;
  for (let node = test; ; node = tree.parent(node)) {
    const parent = tree.parent(node);
    const type = tree.type(parent);
    const has = (...tokens: string[]) => tokens.some((token) => tree.hasToken(parent, token));
    if (type === "parenthesized_expression") continue;
    if (has("!", "not")) holds = !holds;
    else if (holds ? has("&&", "and") : has("||", "or")) stretches.push([tree.skip(node), tree.skip(parent)]);
    else {
      const consequence = tree.child(parent, "consequence");
      const restOfBlock: Stretch = [tree.skip(parent), tree.skip(tree.parent(parent))];
      if (holds && type === "assert_statement") stretches.push(restOfBlock);
      if (tree.field(node) !== "condition" || consequence < 0) return stretches;
      if (holds) stretches.push(whole(consequence));
      else if (type === "if_statement" && leaves(tree, consequence)) stretches.push(restOfBlock);
      return stretches;
    }
  }
}

function leaves(tree: SyntaxTree, body: Node): boolean {
  const last = tree.type(body).endsWith("block") ? tree.children(body).at(-1) : body;
  return last !== undefined && /^(return|throw|raise|continue|break)_statement$/.test(tree.type(last));
}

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
    const found = this.byName.get(name)?.findLast(({ stretch: [from, to] }) => from <= node && node < to);
    return found && found.holder === scope.holderOf(name) ? found.term : undefined;
  }
}
