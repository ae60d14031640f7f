import { literalsOf } from "../../syntax/primitives.ts";
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import {
  collectionOf,
  elementOf,
  instanceOf,
  moduleNamed,
  OUTSIDE,
  resultOf,
  type Term,
  UNKNOWN,
} from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { bindNames, declareFunction, declareType, readFunction } from "./declarations.ts";
import { handOver, handoverHandlers, readArguments } from "./handovers.ts";
import { compositeLiteral } from "./literals.ts";

export const go: LanguageRules = {
  topLevel: "module",
  testFile: /_test\.go$/,
  heads: [{ pattern: /^func\s+(\([^()]*\)\s*)?\p{ID_Continue}+/u, ending: "() {}" }],
  gaps: { structure: /^(?:func|type) +\w*|^(?:import|package)\b/, quotes: '"`', comment: /\/\/.*|\/\*[\s\S]*?\*\// },
  builtins: new Set(
    words(`_ any append bool byte cap close comparable complex complex64 complex128 copy delete error float32 float64
    imag int int8 int16 int32 int64 len make new panic print println real recover rune string uint uint8 uint16 uint32
    uint64 uintptr`),
  ),
  comments: ["comment"],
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
    ...handoverHandlers,
    import_declaration: imports,
    ...each("function_declaration method_declaration", (walk, node) => declareFunction(walk, node)),
    ...each("type_spec type_alias", declareType),
    ...each("func_literal function_type method_elem", (walk, node) => readFunction(walk, node)),
    ...each("var_spec const_spec", (walk, node) => {
      const type = walk.tree.child(node, "type");
      const declared = walk.visitType(type);
      const names = walk.tree.children(node, "name");
      const values = readValues(walk, walk.tree.child(node, "value"), names.length);
      for (const [at, name] of names.entries()) handOver(walk, name, values[at] ?? UNKNOWN, declared);
      bindNames(walk, names, type === NONE ? values : names.map(() => declared));
      for (const name of walk.scope.isShared ? names : []) {
        declareVariable(walk, "", walk.tree.source(name), type, walk.tree.child(node, "value"));
      }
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
      const object = tree.firstChild(node);
      const base = isType ? walk.scope.find(tree.source(object)) : walk.visit(object);
      return walk.useMember(base, object, tree.lastLeaf(node), isType ? "type" : undefined);
    }),
    call_expression: call,
    // `F[T](x)` looks like a conversion to the grammar.
    type_conversion_expression(walk, node) {
      const type = walk.tree.child(node, "type");
      const operand = walk.tree.child(node, "operand");
      walk.visit(operand);
      if (walk.tree.type(type) !== "generic_type") return walk.visitType(type);
      walk.visitField(type, "type_arguments");
      return resultOf(walk.visitCallee(walk.tree.firstChild(type), walk.callShape(operand, 1, false)));
    },
    composite_literal: compositeLiteral,
    keyed_element(walk, node) {
      const { tree } = walk;
      // Only a literal that is itself a map's key comes here. Its bare keys are fields.
      const key = tree.firstChild(node);
      walk.visitChildren(node, tree.type(tree.firstChild(key)) === "identifier" ? key : NONE);
    },
    type_assertion_expression: (walk, node) => instanceOf(walk.visitAround(node, walk.tree.child(node, "type"))),
    index_expression: (walk, node) => elementOf(walk.visitAround(node, walk.tree.firstChild(node))),
    unary_expression(walk, node) {
      const operand = walk.visitField(node, "operand");
      return walk.tree.is(walk.tree.firstChild(node), "<-") ? elementOf(operand) : operand;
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

function call(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const list = tree.child(node, "arguments");
  const items = tree.children(list);
  const [first = NONE] = items;
  const isSpread = tree.type(items.at(-1) ?? NONE) === "variadic_argument";
  // `f(g())` passes all of g's results.
  const isOpen = isSpread || (items.length === 1 && tree.type(first) === "call_expression");
  let callee = tree.firstChild(node);
  if (tree.type(callee) === "index_expression") {
    walk.visitField(callee, "index");
    callee++;
  }
  const shape = walk.callShape(list, items.length - Number(isSpread), isOpen);
  const term = walk.visitCallee(callee, { ...shape, literals: literalsOf(tree, items) });
  walk.visitField(node, "type_arguments");
  const [argument = UNKNOWN] = readArguments(walk, items, term);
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
