import { firstOf, functionType, inlineType, parameterOf } from "../../syntax/compound-terms.ts";
import { literalsOf } from "../../syntax/primitives.ts";
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import { collectionOf, elementOf, instanceOf, OUTSIDE, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { applied, closureFor, methodResult } from "./containers.ts";
import { fieldOf, structExpression, useTuple } from "./fields.ts";
import { itemHandlers } from "./items.ts";
import { bindPattern, readMacro, readPath } from "./paths.ts";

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
    ...each("attribute_item inner_attribute_item lifetime label visibility_modifier", () => undefined),
    identifier: (walk, node) => walk.useName(node),
    self: (walk) => walk.scope.find("self"),
    type_identifier: (walk, node) => readPath(walk, node, "type"),
    scoped_type_identifier: (walk, node) => readPath(walk, node, "type"),
    scoped_identifier: (walk, node) => readPath(walk, node, "use"),
    field_expression(walk, node) {
      const name = walk.tree.lastLeaf(node);
      const field = fieldOf(walk.visit(walk.tree.firstChild(node)), walk.tree.source(name));
      return walk.tree.type(name) === "field_identifier" ? walk.use(field, name, "use") : field;
    },
    call_expression: call,
    macro_invocation: (walk, node) => readMacro(walk, walk.tree.childOfType(node, "token_tree")),
    struct_expression: structExpression,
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
    ...each("tuple_type tuple_expression", (walk, node) => {
      const read = (item: Node) => (walk.tree.type(node) === "tuple_type" ? walk.visitType(item) : walk.visit(item));
      return inlineType(walk.tree.children(node).map((item, index) => [`.${index}`, read(item)]));
    }),
    function_type(walk, node) {
      const { tree } = walk;
      walk.visitField(node, "trait");
      const parameters = tree.children(tree.child(node, "parameters")).map((parameter) => walk.visitType(parameter));
      return functionType(parameters, walk.visitType(tree.child(node, "return_type")));
    },
    type_binding: (walk, node) => walk.visitField(node, "type"),
    ...each("primitive_type string_literal raw_string_literal integer_literal", () => OUTSIDE),

    block(walk, node) {
      const last = walk.tree.children(node).at(-1) ?? NONE;
      return walk.inScope("block", () => walk.visitAround(node, last));
    },
    unsafe_block: (walk, node) => walk.visit(walk.tree.first(node)),
    ...each("if_expression while_expression", (walk, node) => {
      // What `if let` binds is not seen in its `else`.
      const otherwise = walk.tree.child(node, "alternative");
      const value = walk.inScope("block", () =>
        walk.visitAround(node, walk.tree.child(node, "consequence"), otherwise),
      );
      walk.visit(otherwise);
      return value;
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
      const results = tree.children(tree.child(node, "body")).map((arm) =>
        walk.inScope("block", () => {
          const pattern = tree.child(arm, "pattern");
          if (pattern !== NONE) bindPattern(walk, tree.firstChild(pattern), value);
          walk.visitField(pattern, "condition");
          return walk.visitField(arm, "value");
        }),
      );
      return firstOf(results);
    },
    closure_expression(walk, node) {
      const parameters = walk.tree.child(node, "parameters");
      walk.inScope("function", () => {
        for (const [index, parameter] of walk.tree.children(parameters).entries()) {
          bindPattern(walk, parameter, parameterOf(walk.expected.get(node) ?? UNKNOWN, index));
        }
        walk.visitChildren(node, parameters);
      });
    },
  },
};

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const list = tree.child(node, "arguments");
  const items = tree.children(list).filter((item) => tree.type(item) !== "attribute_item");
  const shape = { ...walk.callShape(list, items.length, false), literals: literalsOf(tree, items) };
  let callee = tree.firstChild(node);
  if (tree.type(callee) === "generic_function") {
    walk.visitField(callee, "type_arguments");
    callee++;
  }
  if (tree.type(callee) === "field_expression") {
    const receiver = walk.visit(tree.firstChild(callee));
    const method = walk.useMember(receiver, tree.firstChild(callee), tree.lastLeaf(callee));
    walk.markCall(method, shape);
    expectClosures(walk, items, (index) => closureFor(receiver, method, index));
    return walk.visitChildren(list) ?? methodResult(receiver, method);
  }
  const term = walk.visitCallee(callee, shape);
  expectClosures(walk, items, (index) => parameterOf(term, index));
  useTuple(walk, callee, term, list);
  const argument = walk.visitAround(list, items[0] ?? NONE);
  if (/^(Some|Ok|(Box|Rc|Arc|RefCell|Mutex|RwLock)::new)$/.test(tree.source(callee))) return argument;
  // `default` is seldom written out, so there is no return type to read.
  return term.step === "default" && term.base ? instanceOf(term.base) : resultOf(term);
}

function expectClosures({ tree, expected }: Walk, items: Node[], typeAt: (index: number) => Term): void {
  for (const [index, item] of items.entries()) {
    if (tree.type(item) === "closure_expression") expected.set(item, typeAt(index));
  }
}

function genericType(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const items = tree.children(tree.child(node, "type_arguments")).filter((item) => tree.type(item) !== "lifetime");
  const terms = items.map((item) => walk.visit(item));
  const base = walk.visit(tree.firstChild(node));
  const name = tree.source(tree.lastLeaf(tree.firstChild(node)));
  return applied(name, base, terms);
}

/** rustfmt sorts the names in a `use`, and adds or drops the braces around a closure's or an arm's one expression. */
function roleOf(tree: SyntaxTree, node: Node): Role | undefined {
  if (tree.type(node) === "use_list") return Role.unordered;
  const block = tree.parent(node);
  if (tree.type(block) !== "block") return undefined;
  const holder = tree.type(tree.parent(block));
  return holder === "closure_expression" || holder === "match_arm" ? Role.ignored : undefined;
}
