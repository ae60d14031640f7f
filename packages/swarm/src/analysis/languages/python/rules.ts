import type { CallShape } from "../../model/facts.ts";
import { elementAt, tupleOf, unionOf } from "../../syntax/compound-terms.ts";
import { literalsOf } from "../../syntax/primitives.ts";
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import { baseOf, collectionOf, elementOf, instanceOf, OUTSIDE, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { assign, assignment, assignTo, CLASS, firstLeaf, importModules, importNames, noteListed } from "./bindings.ts";
import { definition, readParameters } from "./definitions.ts";
import { guardArguments, ifStatement, readModule, tryStatement, withStatement } from "./dynamic.ts";
import { classPattern, useKeywords } from "./fields.ts";
import { callResult, readLooped, readValue } from "./values.ts";

/** Generic types whose values have the methods of their first argument, and those that hold many of it. */
const WRAPPERS = /^(Optional|Union|Final|ClassVar|Annotated|Awaitable|[tT]ype|Required|NotRequired)$/;
const COLLECTIONS =
  /^([lL]ist|[sS]et|frozenset|[tT]uple|[dD]eque|(Mutable)?Sequence|Collection|(Async)?(Itera|Genera)\w+)$/;
const MAPPINGS = /^([dD]ict|defaultdict|OrderedDict|(Mutable)?Mapping)$/;

export const python: LanguageRules = {
  topLevel: "module",
  testFile: /(^|\/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$|(^|\/)tests?\//,
  heads: [{ pattern: /^(async\s+)?def\s+[\p{ID_Continue}]+/u, ending: "(): pass", around: ["if 1:\n", ""] }],
  gaps: { structure: /^[ \t]*(?:(?:async +)?def|class)\b *\w*|^[ \t]*(?:from|import)\b/, quotes: `"'`, comment: /#.*/ },
  builtins: new Set(
    words(`abs all any bool bytearray bytes callable chr classmethod complex delattr dict dir divmod enumerate eval
    exec filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len
    list locals map max memoryview min next object open ord print property range repr reversed round set setattr
    slice sorted staticmethod str sum super tuple type vars zip __name__ __file__ NotImplemented AssertionError
    AttributeError BaseException Exception ImportError IndexError KeyError NotImplementedError OSError OverflowError
    RuntimeError StopIteration TypeError ValueError`),
  ),
  comments: ["comment", "line_continuation"],
  tokens: {
    groups: words(`block call binary_operator boolean_operator comparison_operator unary_operator not_operator await
      conditional_expression lambda named_expression tuple expression_list expression_statement concatenated_string`),
    strings: ["string"],
    contents: ["string_content"],
    numbers: ["integer", "float"],
    special: ["string_start", "string_end", "string_content", "line_continuation"],
    roleOf(tree, node) {
      const type = tree.type(node);
      if (type === "string_start") return tree.end(node) - tree.start(node) === 1 ? Role.ignored : Role.letters;
      if (type !== "string_content") return Role.ignored;
      return tree.type(tree.parent(tree.parent(node))) === "expression_statement" ? Role.prose : undefined;
    },
  },
  handlers: {
    module: readModule,
    try_statement: tryStatement,
    with_statement: withStatement,
    if_statement: ifStatement,
    class_pattern: classPattern,
    identifier: (walk, node) => walk.useName(node),
    attribute(walk, node) {
      const object = walk.tree.first(node);
      return walk.useMember(walk.visit(object), object, walk.tree.lastLeaf(node));
    },
    dotted_name(walk, node) {
      const [first = NONE, ...rest] = walk.tree.children(node);
      return rest.reduce((term, name) => walk.useMember(term, NONE, name), walk.useName(first));
    },
    call,
    keyword_argument: (walk, node) => walk.visitChildren(node, walk.tree.firstChild(node)),
    ...each("parenthesized_expression await type", (walk, node) => readValue(walk, walk.tree.first(node))),
    ...each("subscript generic_type", subscript),
    binary_operator: (walk, node) => (walk.inType ? union(walk, node) : arithmetic(walk, node)),
    union_type: union,
    member_type: (walk, node) => walk.useMember(walk.visit(walk.tree.firstChild(node)), NONE, walk.tree.lastLeaf(node)),
    string,
    ...each("integer float true false", () => OUTSIDE),
    list(walk, node) {
      const first = walk.visitAround(node, walk.tree.first(node));
      const isOfOneKind = walk.tree.children(node).length === 1 && first !== UNKNOWN && !walk.inType;
      return isOfOneKind ? collectionOf(first) : OUTSIDE;
    },
    ...each("dictionary set tuple", (walk, node) => walk.visitChildren(node) ?? OUTSIDE),

    ...each("function_definition class_definition", (walk, node) => definition(walk, node, node)),
    decorated_definition: (walk, node) => definition(walk, walk.tree.child(node, "definition"), node),
    lambda(walk, node) {
      const parameters = readParameters(walk, walk.tree.child(node, "parameters"));
      walk.inScope("function", () => {
        for (const [name, term] of parameters) assign(walk, name, term);
        walk.visitField(node, "body");
      });
    },
    ...each("list_comprehension set_comprehension dictionary_comprehension generator_expression", (walk, node) => {
      const body = walk.tree.child(node, "body");
      return walk.inScope("block", () => walk.visitChildren(node, body) ?? collectionOf(walk.visit(body)));
    }),
    ...each("for_statement for_in_clause", (walk, node) => {
      const { tree } = walk;
      const right = tree.child(node, "right");
      const left = tree.child(node, "left");
      const { element, isPaired } = readLooped(walk, right);
      const pair = isPaired && /^(pattern_list|tuple_pattern)$/.test(tree.type(left)) ? tree.children(left) : [];
      for (const [index, part] of pair.entries()) assignTo(walk, part, index === 1 ? element : UNKNOWN);
      if (pair.length === 0) assignTo(walk, left, isPaired ? UNKNOWN : element);
      for (let rest = tree.next(right); rest !== NONE; rest = tree.next(rest)) walk.visit(rest);
    }),
    return_statement: (walk, node) => walk.noteResult(readValue(walk, walk.tree.first(node))),
    assignment,
    augmented_assignment: (walk, node) => noteListed(walk, node) ?? walk.visitChildren(node),
    named_expression: (walk, node) => assignTo(walk, walk.tree.firstChild(node), walk.visitField(node, "value")),
    as_pattern(walk, node) {
      const { tree } = walk;
      const value = walk.visit(tree.first(node));
      const isException = tree.type(tree.parent(node)) === "except_clause";
      assignTo(walk, tree.first(tree.child(node, "alias")), isException ? instanceOf(value) : value);
    },
    ...each("global_statement nonlocal_statement", (walk, node) => {
      const { scope, tree } = walk;
      const outer = tree.type(node) === "global_statement" ? scope.nearest("module") : scope.parent;
      if (!outer || scope.isShared) return;
      for (const name of tree.children(node).map((child) => tree.source(child))) {
        scope.hoist(name, outer.findHoisted(name));
        // The module may get the name from here alone.
        if (outer.kind === "module") walk.alias(name, UNKNOWN, walk.outline);
      }
    }),
    type_alias_statement(walk, node) {
      const nameNode = walk.tree.children(node, "left").map((left) => firstLeaf(walk.tree, left))[0] ?? NONE;
      const name = walk.tree.source(nameNode);
      const body = walk.tree.child(node, "right");
      // The grammar also takes `type(x).y = z` for an alias.
      if (walk.tree.type(nameNode) !== "identifier") return walk.visitChildren(node);
      const alias = { name, nameNode, first: node, last: node, head: node, body: NONE };
      const term = walk.define({ type: "type", kind: "class", ...alias }, (own) => {
        walk.addType(own, walk.visitAs("type", body));
      });
      walk.bindDefinition(name, term);
    },
    import_statement: importModules,
    ...each("import_from_statement future_import_statement", importNames),
  },
};

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const callee = tree.first(node);
  const list = tree.child(node, "arguments");
  const shape: CallShape = walk.callShape(list, 0, false);
  const given = tree.type(list) === "argument_list" ? tree.children(list) : [list];
  for (const argument of given) {
    const type = tree.type(argument);
    if (type === "keyword_argument")
      shape.keywords = [...(shape.keywords ?? []), tree.source(tree.firstChild(argument))];
    else if (type === "list_splat" || type === "dictionary_splat") shape.spread = true;
    else shape.count++;
  }
  const name = tree.source(tree.lastLeaf(callee));
  // `__new__` is given its class by hand, however it is reached.
  if (shape.count > 0 && name === "__new__") shape.count--;
  else shape.literals = literalsOf(tree, given);
  const term = walk.visitCallee(callee, shape);
  if (shape.keywords) useKeywords(walk, callee, term, list);
  guardArguments(walk, name, list);
  const first = walk.visitAs("use", given.at(0) ?? NONE);
  const second = walk.visitAs("use", given.at(1) ?? NONE);
  for (let at = 2; at < given.length; at++) walk.visitAs("use", given[at] ?? NONE);
  if (tree.is(callee, "super")) return instanceOf(baseOf(given.length > 0 ? first : walk.scope.find(CLASS)));
  return callResult(walk, node, { callee: term, name, first, second });
}

function subscript(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [object = NONE, ...rest] = tree.children(node);
  const base = walk.visit(object);
  if (!walk.inType) {
    const place = rest.length === 1 ? tree.source(rest[0] ?? NONE) : "";
    walk.visitChildren(node, object);
    if (/^\d$/.test(place)) return elementAt(base, Number(place));
    return elementOf(base);
  }
  const name = tree.source(tree.lastLeaf(object));
  if (name === "Literal") return OUTSIDE;
  const items = tree.type(node) === "generic_type" ? tree.children(rest[0] ?? NONE) : rest;
  const terms = items.map((item) => walk.visit(item));
  const [first = UNKNOWN, second = UNKNOWN] = terms;
  if (/^[tT]uple$/.test(name) && !tree.is(items[1] ?? NONE, "...")) return tupleOf(terms.map(instanceOf));
  if (WRAPPERS.test(name)) return first;
  if (MAPPINGS.test(name)) return collectionOf(second);
  return COLLECTIONS.test(name) ? collectionOf(first) : base;
}

/** `X | None` has the methods of X. */
function union(walk: Walk, node: Node): Term {
  const sides = walk.tree.children(node).filter((side) => !walk.tree.is(side, "None"));
  const terms = sides.map((side) => walk.visit(side));
  return unionOf(terms);
}

/** Reads a chain of operators in a loop, since a long one is as deep as it is long. */
function arithmetic(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  let left = node;
  while (tree.type(tree.firstChild(left)) === "binary_operator") left = tree.firstChild(left);
  walk.visitChildren(left);
  for (; left > node; left = tree.parent(left)) walk.visitChildren(tree.parent(left), left);
}

/** In an annotation, a quoted name is a type. */
function string(walk: Walk, node: Node): Term {
  const name = walk.inType ? /^["']([\w.]+)(?: \| None)?["']$/.exec(walk.tree.source(node))?.[1] : undefined;
  if (!name) return walk.visitChildren(node) ?? OUTSIDE;
  const [first = "", ...rest] = name.split(".").filter(Boolean);
  return walk.use(rest.reduce(step, walk.scope.find(first)), node);
}
