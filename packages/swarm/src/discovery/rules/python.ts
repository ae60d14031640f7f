import { type CallShape, type DefinitionKind, Head } from "../../graph/facts.ts";
import { TOP_PACKAGE } from "../../graph/modules/python.ts";
import type { Parameter, Shape } from "../../graph/signatures.ts";
import { each, type LanguageRules, words } from "../rules.ts";
import {
  baseOf,
  collectionOf,
  definitionNamed,
  elementOf,
  instanceOf,
  moduleNamed,
  OUTSIDE,
  qualify,
  resultOf,
  step,
  type Term,
  UNKNOWN,
} from "../scope.ts";
import { NONE, type Node, type SyntaxTree } from "../syntax-tree.ts";
import { hashText, Role } from "../tokens.ts";
import type { Walk } from "../walk.ts";

/** Generic types whose values have the methods of their first argument, and those that hold many of it. */
const WRAPPERS = /^(Optional|Union|Final|ClassVar|Annotated|Awaitable|[tT]ype|Required|NotRequired)$/;
const COLLECTIONS =
  /^([lL]ist|[sS]et|frozenset|[tT]uple|[dD]eque|(Mutable)?Sequence|Collection|(Async)?(Itera|Genera)\w+)$/;
const MAPPINGS = /^([dD]ict|defaultdict|OrderedDict|(Mutable)?Mapping)$/;

/** Names that no source can spell, under which a method's scope keeps its class and its first parameter. */
const CLASS = "(class)";
const RECEIVER = "(self)";

export const python: LanguageRules = {
  topLevel: "module",
  testFile: /(^|\/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$|(^|\/)tests?\//,
  heads: [{ pattern: /^(async\s+)?def\s+[\p{ID_Continue}]+/u, ending: "(): pass", around: ["if 1:\n", ""] }],
  builtins: new Set(
    words(`abs all any bool bytearray bytes callable chr classmethod complex delattr dict dir divmod enumerate eval
    exec filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len
    list locals map max memoryview min next object open ord print property range repr reversed round set setattr
    slice sorted staticmethod str sum super tuple type vars zip __name__ __file__ NotImplemented AssertionError
    AttributeError BaseException Exception ImportError IndexError KeyError NotImplementedError OSError OverflowError
    RuntimeError StopIteration TypeError ValueError`),
  ),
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
    identifier: (walk, node) => walk.useName(node),
    attribute(walk, node) {
      const object = walk.tree.first(node);
      return walk.useMember(walk.visit(object), object, walk.tree.skip(node) - 1);
    },
    dotted_name(walk, node) {
      const [first = NONE, ...rest] = walk.tree.children(node);
      return rest.reduce((term, name) => walk.useMember(term, NONE, name), walk.useName(first));
    },
    call,
    keyword_argument: (walk, node) => walk.visitChildren(node, node + 1),
    ...each("parenthesized_expression await type", (walk, node) => walk.visit(walk.tree.first(node))),
    ...each("subscript generic_type", subscript),
    binary_operator: (walk, node) => (walk.inType ? union(walk, node) : arithmetic(walk, node)),
    union_type: union,
    member_type: (walk, node) => walk.useMember(walk.visit(node + 1), NONE, walk.tree.skip(node) - 1),
    string,
    ...each("integer float true false", () => OUTSIDE),
    ...each("list dictionary set tuple", (walk, node) => walk.visitChildren(node) ?? OUTSIDE),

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
      assignTo(walk, tree.child(node, "left"), elementOf(walk.visit(right)));
      for (let rest = tree.next(right); rest !== NONE; rest = tree.next(rest)) walk.visit(rest);
    }),
    return_statement: (walk, node) => walk.noteResult(walk.visit(walk.tree.first(node))),
    assignment,
    augmented_assignment: (walk, node) => noteListed(walk, node) ?? walk.visitChildren(node),
    named_expression: (walk, node) => assignTo(walk, node + 1, walk.visitField(node, "value")),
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
      for (const name of tree.children(node)) scope.hoist(tree.source(name), outer.findHoisted(tree.source(name)));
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

function definition(walk: Walk, node: Node, whole: Node): undefined {
  const { tree } = walk;
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  if (!name) return walk.visitChildren(node);
  const decorators = whole === node ? [] : tree.children(whole).filter((child) => child !== node);
  const body = tree.child(node, "body");
  const place = { name, nameNode, first: whole, last: whole, head: node, body };

  if (tree.type(node) === "class_definition") {
    const bases = tree.child(node, "superclasses");
    const isTest = walk.inTestFile && /^Test|Tests?$|TestCase\b/.test(name + tree.source(bases).replace(/^\(/, " "));
    const term = walk.define({ type: "class", kind: "class", isTest, ...place }, (own) => {
      for (const decorator of decorators) walk.visit(decorator);
      for (const base of tree.children(bases)) {
        if (tree.type(base) === "keyword_argument") walk.visit(base);
        else walk.visitBase(own, base);
      }
      walk.inScope("class", () => walk.visit(body));
    });
    walk.bindDefinition(name, term);
    return;
  }

  const owner = walk.scope.kind === "class" ? definitionNamed(walk.scope.owner) : undefined;
  const marks = decorators.map((decorator) => /(\w*)\s*(\(|#|$)/.exec(tree.source(decorator))?.[1] ?? "");
  const hasReceiver = owner !== undefined && !marks.includes("staticmethod");
  const takesClass = marks.includes("classmethod") || /^__(new|init_subclass|class_getitem)__$/.test(name);
  const isProperty = marks.some((mark) => /^(\w*property|setter|getter|deleter)$/.test(mark));
  let kind: DefinitionKind = hasReceiver && !takesClass ? "method" : "function";
  if (isProperty) kind = "property";
  if (marks.includes("overload")) kind = "stub";
  const shape = shapeOf(walk, node, hasReceiver, isProperty);
  const isTest = walk.inTestFile && name.startsWith("test");

  const term = walk.define({ type: owner ? "method" : "function", kind, shape, isTest, ...place }, (own) => {
    for (const decorator of decorators) walk.visit(decorator);
    const parameters = readParameters(walk, tree.child(node, "parameters"));
    const result = tree.child(node, "return_type");
    if (result !== NONE)
      walk.addType(own, owner && tree.is(result, "Self") ? instanceOf(owner) : walk.visitType(result));
    walk.inScope("function", () => {
      const [receiver] = parameters;
      if (hasReceiver && receiver) {
        receiver[1] = takesClass ? owner : instanceOf(owner);
        walk.scope.set(CLASS, owner);
        walk.scope.set(RECEIVER, receiver[1]);
      }
      for (const [parameter, value] of parameters) assign(walk, parameter, value);
      walk.visit(body);
    });
  });
  walk.bindDefinition(name, term);
}

/** Reads defaults and annotations, which belong to the scope around the function. */
function readParameters(walk: Walk, list: Node): [name: string, value: Term][] {
  const { tree } = walk;
  return tree.children(list).map((parameter) => {
    const type = walk.visitType(tree.child(parameter, "type"));
    walk.visitField(parameter, "value");
    const leaf = firstLeaf(tree, parameter);
    return tree.type(leaf) === "identifier" ? [tree.source(leaf), type] : [tree.source(leaf + 1), OUTSIDE];
  });
}

function shapeOf(walk: Walk, node: Node, hasReceiver: boolean, isProperty: boolean): Shape {
  const { tree } = walk;
  const parameters: Parameter[] = [];
  let by: Parameter["by"] = "either";
  for (const child of tree.children(tree.child(node, "parameters"))) {
    const leaf = firstLeaf(tree, child);
    const name = tree.source(leaf);
    const type = annotationHash(walk, tree.child(child, "type"));
    if (name === "/") for (const earlier of parameters) earlier.by = undefined;
    else if (name === "**") parameters.push({ name: tree.source(leaf + 1), type, by: "keywords" });
    else if (name === "*") {
      if (tree.type(child) !== "keyword_separator") parameters.push({ name: tree.source(leaf + 1), type, by: "rest" });
      by = "keyword";
    } else parameters.push({ name, type, optional: tree.child(child, "value") === NONE ? undefined : true, by });
  }
  if (hasReceiver && parameters[0]?.by !== "rest") parameters.shift();
  const manner = isProperty ? "property" : tree.hasToken(node, "async") ? "async" : undefined;
  return { parameters, result: annotationHash(walk, tree.child(node, "return_type")), manner };
}

/** The same for each way to spell a type: in quotes or not, `List` or `list`, `Optional[X]` or `X | None`. */
function annotationHash({ tree }: Walk, node: Node): number | undefined {
  if (node === NONE) return undefined;
  const text = tree
    .source(node)
    .replace(/#.*|[\s"'()]|\b(typing|t)\./g, "")
    .replaceAll(",]", "]")
    .replace(/\b(List|Dict|Set|FrozenSet|Tuple|Type)\b/g, (name) => name.toLowerCase())
    .replace(/^Optional\[(.*)\]$/, "$1|None");
  return hashText(text, 0, text.length) >>> 8;
}

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const callee = tree.first(node);
  const list = tree.child(node, "arguments");
  const shape: CallShape = walk.callShape(list, 0, false);
  for (const argument of tree.type(list) === "argument_list" ? tree.children(list) : [list]) {
    const type = tree.type(argument);
    if (type === "keyword_argument") shape.keywords = [...(shape.keywords ?? []), tree.source(argument + 1)];
    else if (type === "list_splat" || type === "dictionary_splat") shape.spread = true;
    else shape.count++;
  }
  // `__new__` is given its class by hand, however it is reached.
  if (shape.count > 0 && tree.is(tree.skip(callee) - 1, "__new__")) shape.count--;
  const term = walk.visitCallee(callee, shape);
  walk.visitAs("use", list);
  return tree.is(callee, "super") ? instanceOf(baseOf(walk.scope.find(CLASS))) : resultOf(term);
}

function subscript(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [object = NONE, ...rest] = tree.children(node);
  const base = walk.visit(object);
  if (!walk.inType) return walk.visitChildren(node, object) ?? elementOf(base);
  const name = tree.source(tree.skip(object) - 1);
  if (name === "Literal") return OUTSIDE;
  const items = tree.type(node) === "generic_type" ? tree.children(rest[0] ?? NONE) : rest;
  const [first = UNKNOWN, second = UNKNOWN] = items.map((item) => walk.visit(item));
  if (WRAPPERS.test(name)) return first;
  if (MAPPINGS.test(name)) return collectionOf(second);
  return COLLECTIONS.test(name) ? collectionOf(first) : base;
}

/** `X | None` has the methods of X. */
function union(walk: Walk, node: Node): Term {
  const sides = walk.tree.children(node).filter((side) => !walk.tree.is(side, "None"));
  const terms = sides.map((side) => walk.visit(side));
  return (terms.length === 1 && terms[0]) || UNKNOWN;
}

/** Reads a chain of operators in a loop, since a long one is as deep as it is long. */
function arithmetic(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  let left = node;
  while (tree.type(left + 1) === "binary_operator") left++;
  walk.visitChildren(left);
  for (; left > node; left--) walk.visitChildren(left - 1, left);
}

/** In an annotation, a quoted name is a type. */
function string(walk: Walk, node: Node): Term {
  const name = walk.inType ? /^["']([\w.]+)(?: \| None)?["']$/.exec(walk.tree.source(node))?.[1] : undefined;
  if (!name) return walk.visitChildren(node) ?? OUTSIDE;
  const [first = "", ...rest] = name.split(".").filter(Boolean);
  return walk.use(rest.reduce(step, walk.scope.find(first)), node);
}

function assignment(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const type = tree.child(node, "type");
  const targets: Node[] = [];
  let right = node;
  for (; tree.type(right) === "assignment"; right = tree.child(right, "right")) targets.push(right + 1);
  const declared = walk.visitType(type);
  const value = walk.visit(right);
  noteListed(walk, node);
  for (const target of targets) assignTo(walk, target, type === NONE ? value : declared);
  return value;
}

/** Keeps the names in `__all__`, unless it is computed. */
function noteListed({ tree, scope, outline }: Walk, node: Node): undefined {
  if (scope.kind !== "module" || !tree.is(node + 1, "__all__")) return;
  const right = tree.child(node, "right");
  const items = tree.children(right);
  const isPlain = /^(list|tuple)$/.test(tree.type(right)) && items.every((item) => tree.type(item) === "string");
  const isGrown = /__all__\.(extend|append)\(/.test(tree.text);
  const earlier = tree.type(node) === "assignment" ? [] : outline.listed;
  const names = items.map((item) => tree.source(item).slice(1, -1));
  outline.listed = isPlain && !isGrown && earlier ? [...earlier, ...names] : undefined;
}

function assignTo(walk: Walk, target: Node, value: Term): Term {
  const { tree } = walk;
  const type = tree.type(target);
  if (type === "identifier") assign(walk, tree.source(target), value);
  else if (/^(pattern_list|tuple|list|parenthesized)/.test(type)) {
    for (const part of tree.children(target)) walk.run(() => assignTo(walk, part, UNKNOWN), part);
  } else {
    const term = walk.visit(target);
    const owner = type === "attribute" && term.base === walk.scope.find(RECEIVER) && walk.scope.find(CLASS).step;
    if (owner) walk.alias(qualify(owner.slice(Head.definition.length), term.step), value);
  }
  return value;
}

function assign(walk: Walk, name: string, value: Term): void {
  walk.bind(name, value);
  // After `x = None` or `x = x or …`, what was known of it is still the best guess.
  if (!walk.scope.isShared && (value !== UNKNOWN || !walk.scope.latest?.has(name))) walk.scope.set(name, value);
}

function importModules(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const items = tree.children(node, "name");
  const modules = items.map((item) => (tree.type(item) === "aliased_import" ? item + 1 : item));
  walk.defineImport(node, modules.map((module) => dotted(tree, module)).join(", "), () => {
    for (const module of modules) {
      const name = dotted(tree, module);
      const term = walk.use(moduleNamed(name), module, "import");
      const alias = tree.child(tree.parent(module), "alias");
      if (alias !== NONE) walk.bind(tree.source(alias), term);
      else walk.bind(tree.source(module + 1), name.includes(".") ? moduleNamed(name + TOP_PACKAGE) : term);
    }
  });
}

function importNames(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const from = tree.child(node, "module_name");
  const specifier = from === NONE ? "__future__" : dotted(tree, from);
  const module = moduleNamed(specifier);
  walk.defineImport(node, specifier, () => {
    if (tree.childOfType(node, "wildcard_import") !== NONE) walk.alias("*", walk.use(module, from, "import"));
    for (const item of tree.children(node, "name")) {
      const name = firstLeaf(tree, item);
      const term = walk.use(step(module, tree.source(name)), name, "import");
      walk.bind(tree.source(tree.skip(item) - 1), term);
    }
  });
}

function dotted(tree: SyntaxTree, node: Node): string {
  return tree.source(node).replace(/[\s\\]/g, "");
}

function firstLeaf(tree: SyntaxTree, node: Node): Node {
  let leaf = node;
  while (!tree.isLeaf(leaf)) leaf++;
  return leaf;
}
