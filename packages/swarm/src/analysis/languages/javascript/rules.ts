// JavaScript, JSX, TypeScript and TSX. Their grammars name the same things the same way.

import { type CallShape, Mark } from "../../model/facts.ts";
import { unionOf } from "../../syntax/compound-terms.ts";
import { literalsOf } from "../../syntax/primitives.ts";
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import {
  baseOf,
  boundedBy,
  collectionOf,
  elementOf,
  instanceOf,
  OUTSIDE,
  resultOf,
  step,
  type Term,
  UNKNOWN,
} from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { expect, expectArguments } from "./callbacks.ts";
import { applied, methodResult } from "./containers.ts";
import { declarationHandlers } from "./declarations.ts";
import { guardThrowing, readProgram, tryStatement } from "./dynamic.ts";
import { bindPattern, CLASS, isFunction, RESULT, THIS, useReturned } from "./functions.ts";
import { inlineTypeHandlers } from "./inline-types.ts";
import { castByComment, declareTypes } from "./jsdoc.ts";
import { useArguments, useTypedLiteral } from "./literals.ts";
import { moduleHandlers, requiredModule } from "./modules.ts";
import { narrow, readValue } from "./values.ts";

const METHOD_HEAD =
  /^(?!(if|for|while|switch|catch|return|function)\b)((public|private|protected|static|override|async|get|set)\s+)*[\p{ID_Continue}$#]+(?=(<.*>)?\(|<$)/u;

export const javascript: LanguageRules = {
  topLevel: "function",
  testFile: /[._](test|spec)\.\w+$|(^|\/)(__tests__|tests?)\//,
  heads: [
    { pattern: /^(export\s+)?(default\s+)?(async\s+)?function\b[\s*]*[\p{ID_Continue}$]+/u, ending: "() {}" },
    {
      pattern: /^(export\s+)?const\s+[\p{ID_Continue}$]+(?=\s*=\s*(async\b|function\b|\(|\w+\s*=>))/u,
      ending: " = () => {};",
    },
    { pattern: /^(describe|it|test)(\.\w+)?\((["'`]).*?\3(?=,)/, ending: ", () => {});" },
    {
      pattern: METHOD_HEAD,
      ending: "() {}",
      around: ["class C {\n", "\n}"],
      inside: /^(export\s+)?(default\s+)?(abstract\s+)?class\b/,
    },
    { pattern: METHOD_HEAD, ending: "() {},", around: ["({\n", "\n})"], inside: /(=|:|return|default)\s*\{$/ },
  ],
  gaps: {
    structure:
      /\b(?:function|class|interface|enum)[ *]+[\w$]+|^(?:export +)?(?:const|let|var) +[\w$]+|^(?:import|export)\b/,
    quotes: "\"'`",
    comment: /\/\/.*|\/\*[\s\S]*?\*\//,
  },
  builtins: new Set(
    words(`Array BigInt Boolean Buffer Date Error Function JSON Map Math Number Object Promise Proxy Reflect RegExp Set
    String Symbol TypeError URL Uint8Array WeakMap WeakSet Infinity NaN arguments clearTimeout console document exports
    globalThis module parseInt process require setTimeout window describe expect it test Omit Partial Pick Readonly
    Record ReturnType`),
  ),
  comments: ["comment"],
  tokens: {
    groups: words(`binary_expression unary_expression ternary_expression await_expression call_expression
      assignment_expression arrow_function as_expression satisfies_expression expression_statement new_expression
      array_type function_type yield_expression`),
    strings: ["string", "template_string"],
    contents: ["string_fragment"],
    numbers: ["number"],
    special: ["", "string", "jsx_text", "jsx_expression"],
    roleOf,
  },
  handlers: {
    ...declarationHandlers,
    ...moduleHandlers,
    program: readProgram,
    try_statement: tryStatement,
    identifier: (walk, node) => narrow(walk, node, walk.useName(node)),
    shorthand_property_identifier: (walk, node) => walk.mark(walk.useName(node), Mark.shorthandValue),
    ...inlineTypeHandlers,
    comment: declareTypes,
    type_identifier: (walk, node) => walk.use(walk.scope.findHoisted(walk.tree.source(node)), node, "type"),
    this: (walk) => walk.scope.find(THIS),
    this_type: (walk) => walk.scope.find(CLASS),
    super: (walk) => instanceOf(baseOf(walk.scope.find(CLASS))),
    ...each("member_expression nested_identifier nested_type_identifier", (walk, node) => {
      const object = walk.tree.firstChild(node);
      return walk.useMember(walk.visit(object), object, walk.tree.lastLeaf(node));
    }),
    subscript_expression: (walk, node) => elementOf(walk.visitAround(node, walk.tree.firstChild(node))),
    call_expression: call,
    return_statement(walk, node) {
      const value = walk.tree.first(node);
      expect(walk, value, () => walk.scope.find(RESULT));
      useReturned(walk, value);
      walk.noteResult(readValue(walk, value));
    },
    satisfies_expression(walk, node) {
      const [value = NONE, type = NONE] = walk.tree.children(node);
      useTypedLiteral(walk, value, walk.visitType(type), type);
      return walk.visit(value);
    },
    new_expression(walk, node) {
      const callee = walk.tree.child(node, "constructor");
      const term = walk.visitCallee(callee, shapeOf(walk, walk.tree.child(node, "arguments")));
      expectArguments(walk, walk.tree.child(node, "arguments"), term);
      useArguments(walk, walk.tree.child(node, "arguments"), term);
      const types = walk.tree.child(node, "type_arguments");
      const items = walk.tree.children(types).map((item) => walk.visit(item));
      walk.visitField(node, "arguments");
      return instanceOf(applied(walk.tree.source(callee), term, items));
    },
    ...each("jsx_opening_element jsx_self_closing_element", element),
    jsx_closing_element: () => undefined,
    parenthesized_expression: (walk, node) =>
      walk.tree.child(node, "type") === NONE
        ? castByComment(walk, node, readValue(walk, walk.tree.first(node)))
        : walk.visitAround(node, walk.tree.first(node)),
    ...each(
      `await_expression non_null_expression instantiation_expression
      type_annotation parenthesized_type readonly_type`,
      (walk, node) => walk.visitAround(node, walk.tree.first(node)),
    ),
    as_expression(walk, node) {
      const value = walk.visit(walk.tree.firstChild(node));
      const type = walk.tree.children(node)[1];
      if (type === undefined) return value;
      const asserted = walk.visitType(type);
      useTypedLiteral(walk, walk.tree.firstChild(node), asserted, NONE);
      return asserted;
    },
    ...each("string number regex true false predefined_type", () => OUTSIDE),
    template_string: (walk, node) => walk.visitChildren(node) ?? OUTSIDE,
    array(walk, node) {
      const first = walk.tree.first(node);
      // `[...items]` is a copy.
      if (walk.tree.type(first) !== "spread_element") return walk.visitChildren(node) ?? OUTSIDE;
      const item = elementOf(walk.visit(walk.tree.first(first)));
      return walk.visitChildren(node, first) ?? (walk.tree.children(node).length === 1 ? collectionOf(item) : OUTSIDE);
    },

    generic_type(walk, node) {
      const base = walk.visit(walk.tree.firstChild(node));
      const name = walk.tree.source(walk.tree.firstChild(node));
      const items = walk.tree.children(walk.tree.child(node, "type_arguments")).map((item) => walk.visit(item));
      return applied(name, base, items);
    },
    array_type: (walk, node) => collectionOf(walk.visit(walk.tree.firstChild(node))),
    union_type: union,
    type_parameter(walk, node) {
      const bound = walk.visitAs("type", walk.tree.first(walk.tree.child(node, "constraint")));
      walk.visitField(node, "value");
      walk.scope.hoist(walk.tree.source(walk.tree.child(node, "name")), boundedBy(bound));
    },
    ...each("constructor_type call_signature construct_signature index_signature", (walk, node) => {
      walk.inScope("block", () => walk.visitChildren(node));
    }),
    ...each("required_parameter optional_parameter", (walk, node) => {
      const type = walk.visitType(walk.tree.child(node, "type"));
      bindPattern(walk, walk.tree.first(node), type);
      return type;
    }),

    ...each("statement_block for_statement switch_body", (walk, node) => {
      walk.inScope("block", () => walk.visitChildren(node));
    }),
    for_in_statement(walk, node) {
      const { tree } = walk;
      const items = walk.visitField(node, "right");
      walk.inScope("block", () => {
        const left = tree.child(node, "left");
        if (tree.child(node, "kind") === NONE) walk.visit(left);
        else bindPattern(walk, left, tree.hasToken(node, "of") ? elementOf(items) : OUTSIDE);
        walk.visitField(node, "body");
      });
    },
    catch_clause(walk, node) {
      walk.inScope("block", () => {
        bindPattern(walk, walk.tree.child(node, "parameter"), UNKNOWN);
        walk.visitField(node, "body");
      });
    },
  },
};

function call(walk: Walk, node: Node): Term | undefined {
  const { tree } = walk;
  const callee = tree.firstChild(node);
  const list = tree.child(node, "arguments");
  const module = requiredModule(tree, node);
  if (module) return walk.use(module, tree.first(list), "import");
  if (testBlock(walk, node, list)) return;

  guardThrowing(walk, node);
  const shape = shapeOf(walk, list);
  if (tree.type(callee) === "super") {
    walk.markCall(walk.use(step(baseOf(walk.scope.find(CLASS)), "constructor"), callee), shape);
    return walk.visitChildren(node, callee);
  }
  const term = walk.visitCallee(callee, shape);
  const receiver = tree.type(callee) === "member_expression" ? term.base : undefined;
  expectArguments(walk, list, term, receiver);
  useArguments(walk, list, term);
  walk.visitField(node, "type_arguments");
  const argument = walk.visitAround(list, tree.first(list));
  if (tree.is(callee, "Object.values") || (tree.is(callee, "Array.from") && shape.count === 1)) {
    return collectionOf(elementOf(argument));
  }
  return receiver ? methodResult(term) : resultOf(term);
}

function shapeOf(walk: Walk, list: Node): CallShape {
  const { tree } = walk;
  if (tree.type(list) === "template_string") return walk.callShape(list, 1, true);
  const items = tree.children(list);
  const count = items.filter((item) => tree.type(item) !== "spread_element").length;
  return { ...walk.callShape(list, count, count < items.length), literals: literalsOf(tree, items) };
}

/** Makes a construct of `test("name", () => …)` and its kin. */
function testBlock(walk: Walk, node: Node, list: Node): boolean {
  const { tree } = walk;
  const statement = tree.parent(tree.type(tree.parent(node)) === "await_expression" ? tree.parent(node) : node);
  const nameNode = tree.first(list);
  if (tree.type(statement) !== "expression_statement" || !tree.type(nameNode).endsWith("string")) return false;
  const callee = tree.text.slice(tree.start(node), tree.start(node) + 40);
  if (!/^(Deno\.|t\.)?[fx]?(test|it|describe|suite|context|specify|bench)[.(]/.test(callee)) return false;
  const callback = tree.children(list).find((item) => isFunction(tree, item));
  if (callback === undefined) return false;

  const name =
    tree
      .source(nameNode)
      .slice(1, -1)
      .replace(/\\(["'`])/g, "$1")
      .replace(/\s+/g, " ")
      .trim() || "test";
  const place = { first: statement, last: statement, head: statement, body: tree.child(callback, "body") };
  walk.define({ type: "function", name, nameNode, isTest: true, ...place }, () => walk.visitChildren(node));
  return true;
}

/** `<Button size={2} />` calls Button. A name in lower case is an HTML tag. */
function element(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const name = tree.child(node, "name");
  if (!/^[a-z][^.]*$/.test(tree.source(name))) walk.visitCallee(name, walk.callShape(node, 0, true));
  walk.visitChildren(node, name);
}

/** `X | undefined` has the members of X. A long union is as deep as it is long, so it is read in a loop. */
function union(walk: Walk, node: Node): Term | undefined {
  const { tree } = walk;
  const terms: Term[] = [];
  for (let at = node; at < tree.skip(node); ) {
    const isSide = tree.type(at) !== "union_type" && tree.type(at) !== "" && !tree.isComment(at);
    if (isSide && !/^(null|undefined|void|false)$/.test(tree.source(at))) terms.push(walk.visit(at));
    at = isSide ? tree.skip(at) : at + 1;
  }
  return unionOf(terms);
}

function roleOf(tree: SyntaxTree, node: Node): Role | undefined {
  switch (tree.type(node)) {
    case "": {
      // The bar that leads a wrapped union.
      const isLeading = tree.text[tree.start(node)] === "|" && tree.firstChild(tree.parent(node)) === node;
      return isLeading ? Role.ignored : undefined;
    }
    case "string": {
      const field = tree.field(node);
      const isKey = (field === "key" || field === "name") && /^.[\w$]+.$/.test(tree.source(node));
      if (isKey) return Role.unquoted;
      return tree.end(node) - tree.start(node) > 1 && !tree.source(node).includes("\n") ? Role.quoted : undefined;
    }
    case "jsx_text":
      return Role.prose;
    case "jsx_expression":
      return tree.is(node, '{" "}') || tree.is(node, "{' '}") ? Role.ignored : undefined;
    default:
      return undefined;
  }
}
