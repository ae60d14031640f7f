import type { Parameter, Shape } from "../../graph/signatures.ts";
import { each, type LanguageRules, words } from "../rules.ts";
import {
  boundedBy,
  collectionOf,
  elementOf,
  instanceOf,
  moduleNamed,
  OUTSIDE,
  qualify,
  resultOf,
  type Term,
  UNKNOWN,
} from "../scope.ts";
import { NONE, type Node, type SyntaxTree } from "../syntax-tree.ts";
import { Role } from "../tokens.ts";
import type { Walk } from "../walk.ts";

export const go: LanguageRules = {
  topLevel: "module",
  testFile: /_test\.go$/,
  heads: [{ pattern: /^func\s+(\([^()]*\)\s*)?\p{ID_Continue}+/u, ending: "() {}" }],
  builtins: new Set(
    words(`_ any append bool byte cap close comparable complex complex64 complex128 copy delete error float32 float64
    imag int int8 int16 int32 int64 len make new panic print println real recover rune string uint uint8 uint16 uint32
    uint64 uintptr`),
  ),
  tokens: {
    groups: words("binary_expression unary_expression call_expression"),
    strings: ["interpreted_string_literal", "raw_string_literal"],
    contents: ["interpreted_string_literal_content", "raw_string_literal_content"],
    numbers: ["int_literal", "float_literal"],
    special: ["import_spec_list"],
    roleOf: () => Role.unordered,
  },
  handlers: {
    package_clause(walk, node) {
      walk.outline.package = walk.tree.source(walk.tree.first(node));
    },
    import_declaration: imports,
    ...each("function_declaration method_declaration", (walk, node) => declareFunction(walk, node)),
    ...each("type_spec type_alias", declareType),
    ...each("func_literal function_type method_elem", (walk, node) => readFunction(walk, node)),
    ...each("var_spec const_spec", (walk, node) => {
      const type = walk.tree.child(node, "type");
      const declared = walk.visitType(type);
      const names = walk.tree.children(node, "name");
      const values = readValues(walk, walk.tree.child(node, "value"), names.length);
      bindNames(walk, names, type === NONE ? values : names.map(() => declared));
    }),
    ...each("short_var_declaration receive_statement range_clause", (walk, node) => {
      const { tree } = walk;
      if (!tree.hasToken(node, ":=")) return walk.visitChildren(node);
      const names = tree.children(tree.child(node, "left"));
      const values = readValues(walk, tree.child(node, "right"), names.length);
      bindNames(walk, names, tree.type(node) === "range_clause" ? [UNKNOWN, elementOf(values[0] ?? UNKNOWN)] : values);
    }),
    ...each(
      "block if_statement for_statement expression_switch_statement expression_case default_case communication_case",
      (walk, node) => walk.inScope("block", () => walk.visitChildren(node)),
    ),
    type_switch_statement: typeSwitch,

    identifier: (walk, node) => walk.useName(node),
    type_identifier: (walk, node) => walk.use(walk.scope.find(walk.tree.source(node)), node, "type"),
    ...each("selector_expression qualified_type", (walk, node) => {
      const { tree } = walk;
      const isType = tree.type(node) === "qualified_type";
      const base = isType ? walk.scope.find(tree.source(node + 1)) : walk.visit(node + 1);
      return walk.useMember(base, node + 1, tree.skip(node) - 1, isType ? "type" : undefined);
    }),
    call_expression: call,
    // `F[T](x)` looks like a conversion to the grammar.
    type_conversion_expression(walk, node) {
      const type = walk.tree.child(node, "type");
      const operand = walk.tree.child(node, "operand");
      walk.visit(operand);
      if (walk.tree.type(type) !== "generic_type") return walk.visitType(type);
      walk.visitField(type, "type_arguments");
      return resultOf(walk.visitCallee(type + 1, walk.callShape(operand, 1, false)));
    },
    composite_literal(walk, node) {
      const type = walk.visitType(node + 1);
      return walk.visitChildren(node, node + 1) ?? type;
    },
    keyed_element(walk, node) {
      const { tree } = walk;
      const isMap = tree.type(tree.parent(tree.parent(node)) + 1) === "map_type";
      // In a struct, a bare key is a field.
      walk.visitChildren(node, !isMap && tree.type(node + 2) === "identifier" ? node + 1 : NONE);
    },
    type_assertion_expression: (walk, node) => instanceOf(walk.visitAround(node, walk.tree.child(node, "type"))),
    index_expression: (walk, node) => elementOf(walk.visitAround(node, node + 1)),
    unary_expression(walk, node) {
      const operand = walk.visitField(node, "operand");
      return walk.tree.is(node + 1, "<-") ? elementOf(operand) : operand;
    },
    ...each(
      "parenthesized_expression parenthesized_type pointer_type slice_expression generic_type type_elem type_constraint",
      (walk, node) => walk.visitAround(node, walk.tree.first(node)),
    ),
    ...each("slice_type array_type implicit_length_array_type map_type channel_type", (walk, node) => {
      return collectionOf(walk.visitAround(node, walk.tree.children(node).at(-1) ?? NONE));
    }),
    ...each("interpreted_string_literal raw_string_literal int_literal", () => OUTSIDE),
  },
};

function imports(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const list = tree.childOfType(node, "import_spec_list");
  const specs = tree.children(list === NONE ? node : list);
  const pathOf = (spec: Node) => tree.source(tree.child(spec, "path")).slice(1, -1);
  // A list keeps its name, and so its identity, as packages come and go.
  walk.defineImport(node, list === NONE ? pathOf(specs[0] ?? NONE) : "(…)", () => {
    for (const spec of specs) {
      const module = walk.use(moduleNamed(pathOf(spec)), tree.child(spec, "path"), "import");
      const name = tree.source(tree.child(spec, "name")) || packageName(pathOf(spec));
      if (name === ".") walk.alias("*", module);
      else if (name !== "_") walk.scope.set(name, module);
    }
  });
}

/** The name that a package has by custom: `go-yaml/v3` and `yaml.v3` are both yaml. */
function packageName(path: string): string {
  return path.replace(/[./]v\d+$/, "").replace(/^.*\/(go-)?|[-.]go$|-/g, "");
}

function declareFunction(walk: Walk, node: Node, holder?: string): undefined {
  const { tree } = walk;
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  let receiver = tree.child(tree.first(tree.child(node, "receiver")), "type");
  while (receiver !== NONE && !tree.isLeaf(receiver)) receiver = tree.first(receiver);
  const owner = receiver === NONE ? holder : tree.source(receiver);
  const isNamed = name !== "_" && (owner !== undefined || name !== "init");
  const type = owner === undefined ? "function" : "method";
  const place = { name, nameNode, first: node, last: node, head: node, body: tree.child(node, "body") };
  const isTest = walk.inTestFile && /^(Test|Benchmark|Fuzz|Example)(?![a-z])/.test(name);
  const declaration = { type, kind: isNamed ? type : undefined, owner, shape: shapeOf(walk, node), isTest } as const;
  const term = walk.define({ ...declaration, ...place }, (own) => readFunction(walk, node, own));
  if (isNamed && owner === undefined) walk.bindDefinition(name, term);
}

function readFunction(walk: Walk, node: Node, own?: string): undefined {
  const { tree, table } = walk;
  walk.inScope("function", () => {
    readTypeParameters(walk, node);
    // In `func (s *Set[T])`, T is declared, not used.
    const receiver = tree.child(node, "receiver");
    for (let at = receiver + 1; at < tree.skip(receiver); at++) {
      if (tree.type(at) === "type_elem") walk.scope.set(tree.source(at), UNKNOWN);
    }
    const names: Node[] = [];
    const types: Term[] = [];
    for (const field of ["receiver", "parameters", "result"]) {
      for (const { name, type, isVariadic } of parametersOf(tree, tree.child(node, field))) {
        const term = walk.visitType(type);
        if (field === "result" && own) walk.addType(own, term, table);
        names.push(name);
        types.push(isVariadic ? collectionOf(term) : term);
      }
    }
    bindNames(walk, names, types);
    walk.visitField(node, "body");
  });
}

/** One entry for each parameter, as `a, b int` has two. A lone result type counts as a list of one. */
function parametersOf(tree: SyntaxTree, list: Node): { name: Node; type: Node; isVariadic: boolean }[] {
  if (list === NONE) return [];
  if (tree.type(list) !== "parameter_list") return [{ name: NONE, type: list, isVariadic: false }];
  return tree.children(list).flatMap((group) => {
    const names = tree.children(group, "name");
    const isVariadic = tree.type(group) === "variadic_parameter_declaration";
    return (names.length > 0 ? names : [NONE]).map((name) => ({ name, type: tree.child(group, "type"), isVariadic }));
  });
}

function shapeOf(walk: Walk, node: Node): Shape {
  const { tree } = walk;
  const parameters = parametersOf(tree, tree.child(node, "parameters")).map(({ name, type, isVariadic }): Parameter => {
    return { name: tree.source(name), type: walk.hash(type), by: isVariadic ? "rest" : undefined };
  });
  const results = parametersOf(tree, tree.child(node, "result"));
  return { parameters, result: results.reduce((hash, { type }) => (hash * 31 + (walk.hash(type) ?? 0)) & 0xffffff, 0) };
}

function readTypeParameters(walk: Walk, node: Node): void {
  const { tree } = walk;
  const groups = tree.children(tree.child(node, "type_parameters"));
  for (const name of groups.flatMap((group) => tree.children(group, "name")))
    walk.scope.set(tree.source(name), UNKNOWN);
  for (const group of groups) {
    const bound = boundedBy(walk.visitField(group, "type"));
    for (const name of tree.children(group, "name")) walk.scope.set(tree.source(name), bound);
  }
}

function declareType(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const whole = tree.hasToken(tree.parent(node), "(") ? node : tree.parent(node);
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  const value = tree.child(node, "type");
  const type =
    tree.type(value) === "struct_type" ? "struct" : tree.type(value) === "interface_type" ? "interface" : "type";
  const body = type === "type" ? NONE : tree.next(value + 1);
  const place = { name, nameNode, first: whole, last: whole, head: whole, body };
  const term = walk.define({ type, kind: "class", ...place }, (own) => {
    walk.inScope("block", () => {
      readTypeParameters(walk, node);
      if (type === "type") return walk.addType(own, walk.visit(value));
      for (const member of tree.children(type === "struct" ? body : value)) readMember(walk, member, own);
    });
  });
  walk.bindDefinition(name, term);
}

/** An embedded type is a base, and in a struct also a field. */
function readMember(walk: Walk, member: Node, holder: string): void {
  const { tree } = walk;
  const names = tree.children(member, "name");
  const type = tree.type(member) === "field_declaration" ? tree.child(member, "type") : member;
  if (tree.type(member) === "method_elem") declareFunction(walk, member, holder);
  else if (names.length > 0) {
    const term = walk.visitType(type);
    for (const name of names) walk.alias(qualify(holder, tree.source(name)), term);
  } else {
    const base = walk.visitBase(holder, type);
    if (type !== member) walk.alias(qualify(holder, tree.source(type).replace(/\[.*|^\w*\./gs, "")), instanceOf(base));
  }
}

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const list = tree.child(node, "arguments");
  const items = tree.children(list);
  const [first = NONE] = items;
  const isSpread = tree.type(items.at(-1) ?? NONE) === "variadic_argument";
  // `f(g())` passes all of g's results.
  const isOpen = isSpread || (items.length === 1 && tree.type(first) === "call_expression");
  let callee = node + 1;
  if (tree.type(callee) === "index_expression") {
    walk.visitField(callee, "index");
    callee++;
  }
  const term = walk.visitCallee(callee, walk.callShape(list, items.length - Number(isSpread), isOpen));
  walk.visitField(node, "type_arguments");
  const argument = walk.visitAround(list, first);
  if (tree.is(callee, "new") || tree.is(callee, "make")) return instanceOf(argument);
  return tree.is(callee, "append") ? argument : resultOf(term);
}

/** The values of the right side of an assignment to `count` names. */
function readValues(walk: Walk, right: Node, count: number): Term[] {
  const { tree } = walk;
  const values = (tree.type(right) === "expression_list" ? tree.children(right) : [right]).map((item) =>
    walk.visit(item),
  );
  const [only] = values;
  const callee = values.length === 1 && only?.step === "(" ? only.base : undefined;
  return callee ? Array.from({ length: count }, (_, index) => resultOf(callee, index)) : values;
}

function bindNames(walk: Walk, names: Node[], values: Term[]): void {
  for (const [index, node] of names.entries()) {
    const name = walk.tree.source(node);
    if (name === "" || name === "_") continue;
    if (walk.scope.isShared) walk.bind(name, values[index] ?? UNKNOWN);
    else walk.scope.set(name, values[index] ?? UNKNOWN);
  }
}

/** In a case of one type, the switch's variable has that type. */
function typeSwitch(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  walk.inScope("block", () => {
    walk.visitField(node, "initializer");
    const value = walk.visitField(node, "value");
    for (const branch of tree.children(node).filter((child) => tree.type(child).endsWith("_case"))) {
      walk.inScope("block", () => {
        const types = tree.children(branch, "type").map((type) => walk.visitType(type));
        bindNames(walk, tree.children(tree.child(node, "alias")), types.length === 1 ? types : [value]);
        walk.visit(tree.childOfType(branch, "statement_list"));
      });
    }
  });
}
