// What traits and their impls say of contracts.
import { qualify } from "../../syntax/scope.ts";
import type { Node, SyntaxTree } from "../../syntax/syntax-tree.ts";
import { NONE } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

/** Notes the items of the trait or the impl that is being read. */
export function noteItems({ tree, contracts, current }: Walk, body: Node): void {
  const own = current.qualifiedName;
  const isTrait = current.type === "trait";
  // An attribute, such as `#[async_trait]` or `#[delegate]`, may write items. `impl !Send` has none.
  const hasMacro =
    !isTrait &&
    /#\[(?!cfg|allow|doc|inline)/.test(tree.text.slice(tree.start(current.first), tree.start(current.head)));
  if (hasMacro || tree.hasToken(current.head, "!")) contracts.mark(own, "opaque");
  for (const item of tree.children(body)) {
    const type = tree.type(item);
    const name = qualify(own, tree.source(tree.child(item, "name")));
    if (type === "macro_invocation" || type === "expression_statement") contracts.mark(own, "opaque");
    if (/^(const_item|type_item|associated_type)$/.test(type)) contracts.mark(name, "supplied");
    const hasNoDefault =
      type === "function_signature_item" ||
      type === "associated_type" ||
      (type === "const_item" && tree.child(item, "value") === NONE);
    if (isTrait && hasNoDefault && !isConditional(tree, item)) contracts.mark(name, "required");
  }
}

function isConditional(tree: SyntaxTree, item: Node): boolean {
  for (let at = tree.previous(item); tree.type(at) === "attribute_item" || tree.isComment(at); at = tree.previous(at)) {
    if (/^#\[cfg\b/.test(tree.source(at))) return true;
  }
  return false;
}
