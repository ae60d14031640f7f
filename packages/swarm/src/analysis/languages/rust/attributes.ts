// Macros may add to what we read, or rewrite it.
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";

/** The attributes that leave an item's fields and parameters as they are, and add no item beside it. */
const INERT =
  /^(allow|warn|deny|forbid|expect|cfg|cfg_attr|doc|inline|cold|must_use|deprecated|track_caller|repr|derive|non_exhaustive|path|no_mangle|unsafe|link\w*|export_name|target_feature|macro_(use|export)|test|bench|ignore|should_panic|default|serde|error|command|clap|rustfmt|clippy|(un)?stable|tracing|instrument|async_trait|tokio)$/;
/** The derives that add only impls. */
const ADDS_IMPLS =
  /^(\w+::)*(Debug|Clone|Copy|Default|Hash|(Partial)?(Eq|Ord)|Serialize|Deserialize|Error|Parser|Args|Subcommand|ValueEnum|)$/;

/** The text of the attributes in front of an item. */
export function attributesOf(tree: SyntaxTree, node: Node): string {
  let text = "";
  for (let at = tree.previous(node); at !== NONE; at = tree.previous(at)) {
    if (tree.type(at) === "attribute_item") text += tree.source(at);
    else if (!tree.isComment(at)) break;
  }
  return text;
}

export function isRewritten(tree: SyntaxTree, node: Node): true | undefined {
  return hasActive(attributesOf(tree, node)) || undefined;
}

/** Whether one of a module's items is a macro that may declare others. */
export function makesItems(tree: SyntaxTree, item: Node, items: Node[]): boolean {
  const type = tree.type(item);
  if (type === "macro_invocation" || type === "expression_statement") {
    const name = /^\w*/.exec(tree.source(item))?.[0] ?? "";
    const macros = items.filter((it) => tree.type(it) === "macro_definition" && tree.is(tree.child(it, "name"), name));
    return macros.length === 0 || !macros.every((macro) => makesOnlyImpls(tree, macro));
  }
  if (type !== "attribute_item") return false;
  const text = tree.source(item);
  const derives = /derive\(([^)]*)/.exec(text)?.[1]?.split(",") ?? [];
  return hasActive(text) || derives.some((name) => !ADDS_IMPLS.test(name.trim()));
}

/** Whether each rule of a `macro_rules!` writes nothing but `impl` blocks, which give the module no name. */
function makesOnlyImpls(tree: SyntaxTree, macro: Node): boolean {
  const rules = tree.children(macro).filter((child) => tree.type(child) === "macro_rule");
  return rules.every((rule) => {
    let depth = 0;
    const heads = tree
      .source(tree.child(rule, "right"))
      .slice(1, -1)
      .replace(/\/\/.*|[{}]|[^{}/]+/g, (part) => {
        if (part === "{") depth++;
        else if (part === "}") return --depth === 0 ? ";" : "";
        return depth === 0 && !part.startsWith("//") ? part : "";
      });
    return depth === 0 && heads.split(";").every((head) => /^[\s$()*+]*(impl\b|$)/.test(head));
  });
}

function hasActive(attributes: string): boolean {
  return [...attributes.matchAll(/#\[\s*(\w+)/g)].some(([, name = ""]) => !INERT.test(name));
}
