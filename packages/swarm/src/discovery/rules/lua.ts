import { EXPORTS, Head } from "../../graph/facts.ts";
import type { Parameter, Shape } from "../../graph/signatures.ts";
import { each, type LanguageRules, words } from "../rules.ts";
import { elementOf, head, instanceOf, moduleNamed, OUTSIDE, qualify, resultOf, type Term, UNKNOWN } from "../scope.ts";
import { NONE, type Node, type SyntaxTree } from "../syntax-tree.ts";
import { Role } from "../tokens.ts";
import type { Walk } from "../walk.ts";

export const lua: LanguageRules = {
  topLevel: "function",
  testFile: /_(spec|test)\.lua$|(^|\/)(test_[^/]*$|(tests?|spec)\/)/,
  heads: [
    { pattern: /^(local\s+)?function\s+[\w.:]*\w/, ending: "() end" },
    { pattern: /^(local\s+)?[\w.]+(?=\s*=\s*function\b)/, ending: " = function() end", topLevelOnly: true },
  ],
  builtins: new Set(
    words(`_G assert coroutine debug error getmetatable io ipairs math next os package pairs pcall print rawget rawset
    require select setmetatable string table tonumber tostring type unpack xpcall describe it`),
  ),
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
      return walk.useMember(walk.visit(node + 1), node + 1, walk.tree.skip(node) - 1);
    }),
    bracket_index_expression: (walk, node) => elementOf(walk.visitAround(node, node + 1)),
    parenthesized_expression: (walk, node) => walk.visit(walk.tree.first(node)),
    ...each("string number", () => OUTSIDE),
    ...each("goto_statement label_statement", () => undefined),
    field: (walk, node) => walk.visitChildren(node, keyOf(walk.tree, node) ? node + 1 : NONE),
    function_call: call,
    function_definition: (walk, node) => readFunction(walk, node),
    function_declaration(walk, node) {
      assign(walk, node, walk.tree.child(node, "name"), node, walk.tree.hasToken(node, "local"));
    },
    variable_declaration: declareLocals,
    assignment_statement(walk, node) {
      const { tree } = walk;
      const targets = tree.children(node + 1);
      const values = tree.children(tree.childOfType(node, "expression_list"));
      if (targets.length > 1 || values.length > 1) return walk.visitChildren(node);
      assign(walk, node, targets[0] ?? NONE, values[0] ?? NONE, false);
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
      walk.visitChildren(clause, clause + 1);
      walk.inScope("block", () => {
        const names = tree.isLeaf(clause + 1) ? [clause + 1] : tree.children(clause + 1);
        for (const name of names) walk.scope.set(tree.source(name), UNKNOWN);
        walk.visitField(node, "body");
      });
    },
  },
};

function declareLocals(walk: Walk, node: Node): undefined {
  const { tree, scope } = walk;
  const inner = tree.first(node);
  const names = tree.children(tree.type(inner) === "variable_list" ? inner : inner + 1, "name");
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
    if (specifier !== undefined && tree.is(value + 1, "pcall")) terms.unshift(OUTSIDE);
    for (const [index, each] of names.entries()) scope.set(tree.source(each), terms[index] ?? UNKNOWN);
  };
  if (specifier === undefined) read();
  else walk.defineImport(node, specifier, read);
}

/** Gives one value to a name or to a table's field. A function so named is a construct, and a table a namespace. */
function assign(walk: Walk, whole: Node, target: Node, value: Node, isLocal: boolean): void {
  const { tree } = walk;
  const isFunction = tree.type(value).startsWith("function_de");
  const isName = tree.type(target) === "identifier";
  const nameNode = isName ? target : (tree.children(target)[1] ?? NONE);
  const name = tree.type(target) === "bracket_index_expression" ? stringOf(tree, nameNode) : tree.source(nameNode);
  const isTop = walk.scope.nearest("function").parent === undefined;
  const isTable = isTop && tree.type(value) === "table_constructor";
  // Inside a function, only a function's definition is taken to add to a table.
  const owner =
    isName || !name || !(isTop || isFunction) ? undefined : tableNamed(walk, target + 1, isFunction && isTop);

  let term: Term;
  if (name && isFunction && (isName || owner !== undefined || whole === value)) {
    if (isLocal) walk.scope.set(name, head(Head.entry + qualify(walk.owner, name)));
    term = defineFunction(walk, value, {
      name,
      nameNode,
      whole,
      owner: owner ?? (isName ? undefined : qualify(walk.owner, tree.source(target + 1))),
    });
  } else if (name && isTable && (isName || owner !== undefined)) {
    const qualifiedName = qualify(owner ?? walk.owner, name);
    walk.inNamespace(qualifiedName, () => readTable(walk, value, qualifiedName, qualifiedName));
    term = head(Head.entry + qualifiedName);
  } else {
    if (!isName) walk.visit(target);
    term = walk.visit(value);
    if (owner !== undefined && name === "__index") walk.addType(owner, term);
    else if (owner !== undefined) walk.alias(qualify(owner, name), term);
  }

  if (isLocal) walk.scope.set(name, term);
  else if (isName) rebind(walk, name, term);
}

function rebind(walk: Walk, name: string, term: Term): void {
  const holder = walk.scope.holderOf(name);
  if (!holder?.latest?.has(name)) (holder ?? walk.scope.nearest("module")).hoist(name, term);
  else if (term !== UNKNOWN) holder.set(name, term);
}

/** The qualified name of the table that `a.b` is. With `orNew`, one that came from elsewhere becomes this file's. */
function tableNamed(walk: Walk, node: Node, orNew: boolean): string | undefined {
  const { tree } = walk;
  const [root = "", ...rest] = tree.source(node).match(/[^.[\]"']+/g) ?? [];
  if (!/^\w+(\.\w+|\[["'][^"']+["']\])*$/.test(tree.source(node))) return undefined;
  const holder = walk.scope.holderOf(root);
  const term = holder?.latest?.get(root) ?? holder?.hoisted?.get(root);
  let name = term?.length === 1 && term.step.startsWith(Head.entry) ? term.step.slice(1) : undefined;
  if (name === undefined) {
    if (!orNew) return undefined;
    name = root;
    if (term) walk.addType(name, term);
    (holder ?? walk.scope.nearest("module")).hoist(root, head(Head.entry + name), true);
    holder?.latest?.delete(root);
  }
  const names = [name, ...rest].map((_, index, parts) => parts.slice(0, index + 1).join("."));
  if (orNew) for (const each of names) walk.inNamespace(each, () => undefined);
  return names.at(-1);
}

/** Its functions are named after `owner`, and its fields can be reached through `holder`. */
function readTable(walk: Walk, table: Node, owner: string, holder: string): undefined {
  const { tree } = walk;
  for (const field of tree.children(table)) {
    const name = keyOf(tree, field);
    const value = tree.child(field, "value");
    const qualifiedName = qualify(owner, name);
    let term: Term;
    if (name && tree.type(value) === "function_definition") {
      term = defineFunction(walk, value, { name, nameNode: field + 1, whole: field, owner });
    } else if (name && tree.type(value) === "table_constructor" && tree.source(value).includes("function")) {
      term = walk.inNamespace(qualifiedName, () =>
        walk.run(() => readTable(walk, value, qualifiedName, qualifiedName), value),
      );
    } else {
      term = name ? walk.visit(value) : walk.visit(field);
      if (name && owner === holder && term !== UNKNOWN && term !== OUTSIDE) walk.alias(qualifiedName, term);
    }
    if (name && owner !== holder) walk.alias(qualify(holder, name), term);
  }
}

function defineFunction(
  walk: Walk,
  node: Node,
  place: { name: string; nameNode: Node; whole: Node; owner?: string },
): Term {
  const { tree } = walk;
  const { name, nameNode, whole, owner } = place;
  const isMethod = tree.type(tree.child(node, "name")) === "method_index_expression";
  const body = tree.next(tree.child(node, "parameters"));
  const isTest = walk.inTestFile && (/^test/i.test(name) || tree.type(nameNode) === "string");
  const shape = shapeOf(tree, node, whole, isMethod);
  const extent = { name, nameNode, first: whole, last: whole, head: whole, body };
  return walk.define(
    { type: isMethod ? "method" : "function", kind: "function", owner, shape, isTest, ...extent },
    (own) => {
      const self = owner ? instanceOf(head(Head.entry + owner)) : UNKNOWN;
      if (owner && /^_?(new|create)$/.test(name)) walk.addType(own, self);
      readFunction(walk, node, self, isMethod);
    },
  );
}

function readFunction(walk: Walk, node: Node, self = UNKNOWN, isMethod = false): undefined {
  const { tree } = walk;
  walk.inScope("function", () => {
    if (isMethod) walk.scope.set("self", self);
    for (const parameter of tree.children(tree.child(node, "parameters"))) {
      walk.scope.set(tree.source(parameter), tree.is(parameter, "self") ? self : UNKNOWN);
    }
    walk.visitChildren(tree.child(node, "body"));
  });
}

/** Any argument may be left out, so a parameter is optional only if its annotation or the body expects that. */
function shapeOf(tree: SyntaxTree, node: Node, whole: Node, isMethod: boolean): Shape {
  let top = whole;
  while (tree.isComment(tree.previous(top))) top = tree.previous(top);
  const text = tree.text.slice(tree.start(top), tree.end(whole));
  const guards =
    /@param (\w+)(?:\?| \S*(?:\?|\bnil\b))|\bif (?:not )?(\w+) then|(?<![.:])\b(\w+) (?:or|and|[=~]= nil)\b/g;
  const guarded = new Set([...text.matchAll(guards)].map((match) => match[1] ?? match[2] ?? match[3]));
  const parameters = tree.children(tree.child(node, "parameters")).map((parameter): Parameter => {
    const name = tree.source(parameter);
    return name === "..." ? { name, by: "rest" } : { name, optional: guarded.has(name) || undefined };
  });
  return { parameters: isMethod ? [{ name: "self" }, ...parameters] : parameters };
}

function call(walk: Walk, node: Node): Term | undefined {
  const { tree } = walk;
  const callee = node + 1;
  const list = tree.child(node, "arguments");
  const items = tree.children(list);
  const [first = NONE, second = NONE] = items;
  const specifier = tree.isLeaf(callee) ? requiredBy(tree, node) : undefined;
  if (specifier !== undefined) return walk.use(moduleNamed(specifier), items.at(-1) ?? NONE, "import");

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
  if (!tree.is(callee, "setmetatable")) return walk.visitChildren(list) ?? resultOf(term);

  const object = walk.visit(first);
  const index = tree.children(second).find((field) => keyOf(tree, field) === "__index");
  const meta =
    index === undefined ? walk.visit(second) : walk.visitAround(index, tree.child(index, "value"), index + 1);
  if (index !== undefined) walk.visitChildren(second, index);
  if (object.length === 1 && object.step.startsWith(Head.entry)) return object;
  return instanceOf(meta);
}

/** The module's name, if a value is `require("name")`, a member of it, or `pcall(require, "name")`. */
function requiredBy(tree: SyntaxTree, value: Node): string | undefined {
  let node = value;
  while (tree.type(node) === "dot_index_expression") node++;
  if (tree.type(node) !== "function_call") return undefined;
  const isProtected = tree.is(node + 1, "pcall");
  if (!isProtected && !tree.is(node + 1, "require")) return undefined;
  const [first = NONE, second = NONE] = tree.children(tree.child(node, "arguments"));
  return (isProtected ? tree.is(first, "require") && stringOf(tree, second) : stringOf(tree, first)) || undefined;
}

/** The name in `name = value`. */
function keyOf(tree: SyntaxTree, field: Node): string {
  return tree.field(field + 1) === "name" ? tree.source(field + 1) : "";
}

function stringOf(tree: SyntaxTree, node: Node): string {
  const text = tree.type(node) === "string" ? tree.source(tree.child(node, "content")) : "";
  return text.replace(/\\(["'])/g, "$1").replace(/\s+/g, " ");
}
