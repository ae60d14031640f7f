import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import { collectionOf, elementOf, instanceOf, OUTSIDE, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { itemHandlers } from "./items.ts";
import { bindPattern, fieldOf, methodResult, readMacro, readPath } from "./paths.ts";

/** Generic types whose values lead to the methods of their first argument, and those that hold many of their last. */
const WRAPPERS = /^(Option|Result|Box|Rc|Arc|Cow|Pin|RefCell|Mutex|RwLock|Ref|RefMut|MutexGuard)$/;
const COLLECTIONS = /^(Vec|VecDeque|(Hash|BTree)(Set|Map))$/;

export const rust: LanguageRules = {
  topLevel: "module",
  testFile: /(^|\/)tests\/|(^|[/_])tests?\.rs$/,
  heads: [
    {
      pattern: /^(pub(\([^()]*\))?\s+)?((const|async|unsafe|extern\s+"\w+")\s+)*fn\s+\p{ID_Continue}+/u,
      ending: "() {}",
    },
  ],
  gaps: {
    structure: /\b(?:fn|struct|enum|trait|mod) +\w+|^[ \t]*(?:impl|use)\b/,
    quotes: '"',
    comment: /\/\/.*|\/\*[\s\S]*?\*\//,
  },
  builtins: new Set(
    words(`std core alloc Some None Ok Err Option Box Vec String Clone Copy Default Drop Fn FnMut FnOnce From Into
    IntoIterator Iterator Send Sized Sync AsRef Eq Ord PartialEq PartialOrd drop`),
  ),
  comments: ["line_comment", "block_comment"],
  tokens: {
    groups: words(`binary_expression unary_expression call_expression reference_expression type_cast_expression
      range_expression tuple_expression tuple_type unit_expression`),
    strings: ["string_literal", "raw_string_literal"],
    contents: ["string_content"],
    numbers: ["integer_literal", "float_literal"],
    special: ["", "use_list"],
    roleOf,
  },
  handlers: {
    ...itemHandlers,
    ...each("attribute_item inner_attribute_item macro_definition lifetime label visibility_modifier", () => undefined),
    identifier: (walk, node) => walk.useName(node),
    self: (walk) => walk.scope.find("self"),
    type_identifier: (walk, node) => readPath(walk, node, "type"),
    scoped_type_identifier: (walk, node) => readPath(walk, node, "type"),
    scoped_identifier: (walk, node) => readPath(walk, node, "use"),
    field_expression: (walk, node) =>
      fieldOf(walk.visit(walk.tree.firstChild(node)), walk.tree.source(walk.tree.lastLeaf(node))),
    call_expression: call,
    macro_invocation: (walk, node) => readMacro(walk, walk.tree.childOfType(node, "token_tree")),
    struct_expression: (walk, node) => instanceOf(walk.visitAround(node, walk.tree.firstChild(node))),
    index_expression: (walk, node) => elementOf(walk.visitAround(node, walk.tree.firstChild(node))),
    ...each(
      "try_expression await_expression parenthesized_expression unary_expression generic_function bounded_type",
      (walk, node) => walk.visitAround(node, walk.tree.first(node)),
    ),
    ...each("reference_expression reference_type pointer_type dynamic_type abstract_type", (walk, node) =>
      walk.visitAround(node, walk.tree.children(node).at(-1) ?? NONE),
    ),
    ...each("generic_type generic_type_with_turbofish", genericType),
    array_type: (walk, node) => collectionOf(walk.visitAround(node, walk.tree.child(node, "element"))),
    type_binding: (walk, node) => walk.visitField(node, "type"),
    ...each("primitive_type string_literal raw_string_literal integer_literal", () => OUTSIDE),

    ...each("block if_expression while_expression", (walk, node) => {
      // What `if let` binds is not seen in its `else`.
      const otherwise = walk.tree.child(node, "alternative");
      walk.inScope("block", () => walk.visitChildren(node, otherwise));
      walk.visit(otherwise);
    }),
    ...each("let_declaration let_condition", (walk, node) => {
      const type = walk.tree.child(node, "type");
      const declared = walk.visitType(type);
      const value = walk.visitField(node, "value");
      walk.visitField(node, "alternative");
      bindPattern(walk, walk.tree.child(node, "pattern"), type === NONE ? value : declared);
    }),
    for_expression(walk, node) {
      const items = walk.visitField(node, "value");
      walk.inScope("block", () => {
        bindPattern(walk, walk.tree.child(node, "pattern"), elementOf(items));
        walk.visitField(node, "body");
      });
    },
    match_expression(walk, node) {
      const { tree } = walk;
      const value = walk.visitField(node, "value");
      for (const arm of tree.children(tree.child(node, "body"))) {
        walk.inScope("block", () => {
          const pattern = tree.child(arm, "pattern");
          if (pattern !== NONE) bindPattern(walk, tree.firstChild(pattern), value);
          walk.visitField(pattern, "condition");
          walk.visitField(arm, "value");
        });
      }
    },
    closure_expression(walk, node) {
      const parameters = walk.tree.child(node, "parameters");
      walk.inScope("function", () => {
        for (const parameter of walk.tree.children(parameters)) bindPattern(walk, parameter, UNKNOWN);
        walk.visitChildren(node, parameters);
      });
    },
  },
};

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const list = tree.child(node, "arguments");
  const items = tree.children(list).filter((item) => tree.type(item) !== "attribute_item");
  const shape = walk.callShape(list, items.length, false);
  let callee = tree.firstChild(node);
  if (tree.type(callee) === "generic_function") {
    walk.visitField(callee, "type_arguments");
    callee++;
  }
  if (tree.type(callee) === "field_expression") {
    const receiver = walk.visit(tree.firstChild(callee));
    const method = walk.useMember(receiver, tree.firstChild(callee), tree.lastLeaf(callee));
    walk.markCall(method, shape);
    return walk.visitChildren(list) ?? methodResult(receiver, method);
  }
  const term = walk.visitCallee(callee, shape);
  const argument = walk.visitAround(list, items[0] ?? NONE);
  if (/^(Some|Ok|(Box|Rc|Arc|RefCell|Mutex|RwLock)::new)$/.test(tree.source(callee))) return argument;
  // `default` is seldom written out, so there is no return type to read.
  return term.step === "default" && term.base ? instanceOf(term.base) : resultOf(term);
}

function genericType(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const items = tree.children(tree.child(node, "type_arguments")).filter((item) => tree.type(item) !== "lifetime");
  const terms = items.map((item) => walk.visit(item));
  const base = walk.visit(tree.firstChild(node));
  const name = tree.source(tree.lastLeaf(tree.firstChild(node)));
  if (WRAPPERS.test(name)) return terms[0] ?? UNKNOWN;
  return COLLECTIONS.test(name) ? collectionOf(terms.at(-1) ?? UNKNOWN) : base;
}

/** rustfmt sorts the names in a `use`, and adds or drops the braces around a closure's or an arm's one expression. */
function roleOf(tree: SyntaxTree, node: Node): Role | undefined {
  if (tree.type(node) === "use_list") return Role.unordered;
  const block = tree.parent(node);
  if (tree.type(block) !== "block") return undefined;
  const holder = tree.type(tree.parent(block));
  return holder === "closure_expression" || holder === "match_arm" ? Role.ignored : undefined;
}
