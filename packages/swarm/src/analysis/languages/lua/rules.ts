import { EXPORTS, Head, Mark } from "../../model/facts.ts";
import { parameterOf } from "../../syntax/compound-terms.ts";
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import { elementOf, instanceOf, moduleNamed, OUTSIDE, resultOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { assign, defineFunction, keyOf, readFunction, readTable, setField, stringOf } from "./definitions.ts";
import { declareClass } from "./luacats.ts";

export const lua: LanguageRules = {
  topLevel: "function",
  testFile: /_(spec|test)\.lua$|(^|\/)(test_[^/]*$|(tests?|spec)\/)/,
  heads: [
    { pattern: /^(local\s+)?function\s+[\w.:]*\w/, ending: "() end" },
    { pattern: /^(local\s+)?[\w.]+(\[.*?\])*(?=\s*=\s*function\b)/, ending: " = function() end", topLevelOnly: true },
    { pattern: /^(describe|it|test)\((["']).*?\2(?=,)/, ending: ", function() end)" },
  ],
  gaps: {
    structure: /\bfunction\b *[\w.:]*\(?|\b(?:if|then|elseif|else|for|while|do|repeat|until|end)\b/,
    quotes: `"'`,
    comment: /--\[=*\[[\s\S]*?\]=*\]|--.*/,
  },
  builtins: new Set(
    words(`_G assert coroutine debug error getmetatable io ipairs math next os package pairs pcall print rawget rawset
    require select setmetatable string table tonumber tostring type unpack xpcall describe it`),
  ),
  comments: ["comment"],
  tokens: {
    groups: words("binary_expression unary_expression function_call"),
    strings: ["string"],
    contents: ["string_content"],
    numbers: ["number"],
    special: ["empty_statement"],
    roleOf: () => Role.ignored,
  },
  handlers: {
    identifier: (walk, node) => walk.useName(node),
    ...each("dot_index_expression method_index_expression", (walk, node) => {
      const object = walk.tree.firstChild(node);
      return walk.useMember(walk.visit(object), object, walk.tree.lastLeaf(node));
    }),
    bracket_index_expression: (walk, node) => elementOf(walk.visitAround(node, walk.tree.firstChild(node))),
    parenthesized_expression: (walk, node) => walk.visit(walk.tree.first(node)),
    ...each("string number", () => OUTSIDE),
    ...each("goto_statement label_statement", () => undefined),
    field: (walk, node) => walk.visitChildren(node, keyOf(walk.tree, node) ? walk.tree.firstChild(node) : NONE),
    comment: declareClass,
    function_call: call,
    function_definition: (walk, node) => readFunction(walk, node),
    function_declaration(walk, node) {
      assign(walk, node, walk.tree.child(node, "name"), node, walk.tree.hasToken(node, "local"));
    },
    variable_declaration: declareLocals,
    assignment_statement(walk, node) {
      const { tree } = walk;
      const targets = tree.children(tree.firstChild(node));
      const values = tree.children(tree.childOfType(node, "expression_list"));
      if (targets.length <= 1 && values.length <= 1) assign(walk, node, targets[0] ?? NONE, values[0] ?? NONE, false);
      else {
        for (const target of targets) setField(walk, walk.mark(walk.visit(target), Mark.assigned), UNKNOWN, NONE);
        for (const value of values) walk.visit(value);
      }
    },
    return_statement(walk, node) {
      const { tree } = walk;
      const value = tree.first(tree.first(node));
      if (tree.parent(node) !== 0) return walk.noteResult(walk.visitAround(tree.first(node), value));
      if (tree.type(value) === "table_constructor") return readTable(walk, value, "", EXPORTS);
      const place = { name: "return", nameNode: NONE, whole: node };
      walk.alias(
        EXPORTS,
        tree.type(value) === "function_definition" ? defineFunction(walk, value, place) : walk.visit(value),
      );
    },
    block(walk, node) {
      // `until` sees the variables of its loop.
      if (walk.tree.type(walk.tree.parent(node)) === "repeat_statement") return walk.visitChildren(node);
      walk.inScope("block", () => walk.visitChildren(node));
    },
    repeat_statement: (walk, node) => walk.inScope("block", () => walk.visitChildren(node)),
    for_statement(walk, node) {
      const { tree } = walk;
      const clause = tree.child(node, "clause");
      const element = readLooped(walk, clause);
      walk.inScope("block", () => {
        const first = tree.firstChild(clause);
        const names = tree.isLeaf(first) ? [first] : tree.children(first);
        for (const [index, name] of names.entries()) walk.scope.set(tree.source(name), index === 1 ? element : UNKNOWN);
        walk.visitField(node, "body");
      });
    },
  },
};

/** Reads what a loop goes through, and returns the element that `pairs` or `ipairs` gives. */
function readLooped(walk: Walk, clause: Node): Term {
  const { tree } = walk;
  const [iterator = NONE, other] = tree.children(tree.childOfType(clause, "expression_list"));
  const isPairs = tree.type(iterator) === "function_call" && /^i?pairs$/.test(tree.source(tree.firstChild(iterator)));
  if (!isPairs || other !== undefined) return walk.visitChildren(clause, tree.firstChild(clause)) ?? UNKNOWN;
  const list = tree.child(iterator, "arguments");
  const items = walk.visitAround(list, tree.first(list));
  // The element of a table that is not known to be a collection would be the table itself.
  return elementOf(instanceOf(items));
}

function declareLocals(walk: Walk, node: Node): undefined {
  const { tree, scope } = walk;
  const inner = tree.first(node);
  const names = tree.children(tree.type(inner) === "variable_list" ? inner : tree.firstChild(inner), "name");
  const values = tree.children(tree.childOfType(inner, "expression_list"));
  const [name = NONE] = names;
  const [value = NONE] = values;
  if (value === NONE) {
    // Declared ahead, so that functions which come before its value can use it.
    for (const each of names) walk.bindDefinition(tree.source(each), UNKNOWN);
    return;
  }
  const specifier = requiredBy(tree, value);
  const read = () => {
    if (names.length === 1 && values.length === 1) return assign(walk, node, name, value, true);
    const terms = values.map((each) => walk.visit(each));
    // `local ok, module = pcall(require, "name")`
    if (specifier !== undefined && tree.is(tree.firstChild(value), "pcall")) terms.unshift(OUTSIDE);
    for (const [index, each] of names.entries()) scope.set(tree.source(each), terms[index] ?? UNKNOWN);
  };
  if (specifier === undefined) read();
  else walk.defineImport(node, specifier, read);
}

function call(walk: Walk, node: Node): Term | undefined {
  const { tree } = walk;
  const callee = tree.firstChild(node);
  const list = tree.child(node, "arguments");
  const items = tree.children(list);
  const [first = NONE, second = NONE] = items;
  const specifier = tree.isLeaf(callee) ? requiredBy(tree, node) : undefined;
  if (specifier !== undefined) return walk.use(moduleNamed(specifier), items.at(-1) ?? NONE, "import");

  if (/^(x?pcall|assert\..*errors?)$/.test(tree.source(callee))) walk.guard(list);
  const title = stringOf(tree, first);
  if (
    title &&
    tree.type(second) === "function_definition" &&
    /^(describe|it|test|context|pending)$/.test(tree.source(callee))
  ) {
    const extent = { first: node, last: node, head: node, body: tree.next(tree.child(second, "parameters")) };
    walk.define({ type: "function", name: title, nameNode: first, isTest: true, ...extent }, () => walk.visit(second));
    return;
  }

  // A call or `...` in last place passes all its values, which may be none.
  const isOpen = /^(function_call|vararg_expression)$/.test(tree.type(items.at(-1) ?? NONE));
  const count = items.length - Number(isOpen) + Number(tree.type(callee) === "method_index_expression");
  const term = walk.visitCallee(callee, walk.callShape(list, count, isOpen));
  for (const [index, item] of items.entries()) {
    const position = index + Number(tree.type(callee) === "method_index_expression");
    if (tree.type(item) === "function_definition") walk.expected.set(item, parameterOf(term, position));
  }
  if (!tree.is(callee, "setmetatable")) return walk.visitChildren(list) ?? resultOf(term);

  const object = walk.visit(first);
  const index = tree.children(second).find((field) => keyOf(tree, field) === "__index");
  const meta =
    index === undefined
      ? walk.visit(second)
      : walk.visitAround(index, tree.child(index, "value"), tree.firstChild(index));
  if (index !== undefined) walk.visitChildren(second, index);
  if (object.length > 1 || !object.step.startsWith(Head.entry)) return instanceOf(meta);
  walk.addType(object.step.slice(Head.entry.length), meta);
  if (meta === UNKNOWN) walk.outline.dynamic.add(object.step.slice(Head.entry.length));
  return object;
}

/** The module's name, if a value is `require("name")`, a member of it, or `pcall(require, "name")`. */
function requiredBy(tree: SyntaxTree, value: Node): string | undefined {
  let node = value;
  while (tree.type(node) === "dot_index_expression") node++;
  if (tree.type(node) !== "function_call") return undefined;
  const isProtected = tree.is(tree.firstChild(node), "pcall");
  if (!isProtected && !tree.is(tree.firstChild(node), "require")) return undefined;
  const [first = NONE, second = NONE] = tree.children(tree.child(node, "arguments"));
  return (isProtected ? tree.is(first, "require") && stringOf(tree, second) : stringOf(tree, first)) || undefined;
}
