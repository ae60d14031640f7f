// Shared by Python and JavaScript, whose grammars give these nodes the same names.
import type { Stretch } from "../syntax/narrowing.ts";
import type { Node, SyntaxTree } from "../syntax/syntax-tree.ts";

/** The code that runs only if a test holds. */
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
