import { Primitive } from "../../model/parameter.ts";
import { each, type LanguageRules, words } from "../../syntax/rules.ts";
import {
  baseOf,
  definitionNamed,
  elementOf,
  instanceOf,
  OUTSIDE,
  step,
  type Term,
  UNKNOWN,
} from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { callConstructor, callMethod, callShapeOf, typeOf } from "./calls.ts";
import { declareAnonymous, declareConstant, declareFields, declareType, readSupertype } from "./classes.ts";
import { readImport } from "./imports.ts";
import { BUILTINS } from "./jdk.ts";
import { declareMethod, declareParameters } from "./methods.ts";
import { declareLocal, enclosingType, fieldKey, isDeclared, isField, lookUp, useVariable } from "./names.ts";
import { inArrays, kindOf, labelOf, qualifiedType, typeHandlers } from "./types.ts";

const MODIFIERS = "(?:(?:public|protected|private|static|final|abstract|default|synchronized|native)\\s+)";
const NOT_A_TYPE = "(?!(?:return|new|throw|else|case|yield|assert|record|class|interface|enum)\\b)";
const TYPE = "[\\w.$]+(?:<[^()=;]*>)?(?:\\[\\])*";

export const java: LanguageRules = {
  topLevel: "module",
  testFile: /(^|\/)src\/(test|it|androidTest)\/|(Tests?|IT)\.java$/,
  heads: [
    {
      pattern: new RegExp(`^${MODIFIERS}*(?:<[^()=;]*>\\s+)?${NOT_A_TYPE}${TYPE}\\s+[\\w$]+(?=\\s*\\()`),
      ending: "() {}",
      around: ["class C {\n", "\n}"],
    },
  ],
  gaps: {
    structure: /^(?:class|interface|enum) +\w*|^(?:package|public|private|protected)\b/,
    quotes: "\"'",
    comment: /\/\/.*|\/\*[\s\S]*?\*\//,
  },
  builtins: BUILTINS,
  comments: ["line_comment", "block_comment"],
  tokens: {
    groups: words("binary_expression unary_expression method_invocation ternary_expression cast_expression"),
    strings: ["string_literal"],
    contents: ["string_fragment", "multiline_string_fragment"],
    numbers: words("decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
    special: [],
    roleOf: () => Role.plain,
  },
  handlers: {
    ...typeHandlers,
    package_declaration({ outline, tree }, node) {
      outline.package = tree.source(tree.children(node).at(-1) ?? NONE).replace(/\s/g, "");
    },
    import_declaration: readImport,
    ...each("module_declaration break_statement continue_statement receiver_parameter", () => undefined),
    ...each(
      "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
      declareType,
    ),
    ...each(
      "method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration",
      declareMethod,
    ),
    ...each("field_declaration constant_declaration", declareFields),
    enum_constant: declareConstant,

    ...each("block for_statement switch_block switch_rule catch_clause try_with_resources_statement", (walk, node) =>
      walk.inScope("function", () => walk.visitChildren(node)),
    ),
    labeled_statement: (walk, node) => walk.visitChildren(node, walk.tree.first(node)),
    local_variable_declaration(walk, node) {
      for (const declarator of walk.tree.children(node, "declarator")) declareVariable(walk, node, declarator);
    },
    resource: (walk, node) =>
      walk.tree.child(node, "name") === NONE ? walk.visitChildren(node) : declareVariable(walk, node, node),
    enhanced_for_statement: (walk, node) =>
      walk.inScope("block", () => {
        declareVariable(walk, node, node, true);
        return walk.visitField(node, "body");
      }),
    catch_formal_parameter(walk, node) {
      const { tree } = walk;
      const [only = UNKNOWN, other] = tree
        .children(tree.childOfType(node, "catch_type"))
        .map((it) => walk.visitType(it));
      declareLocal(walk, tree.source(tree.child(node, "name")), { term: other ? UNKNOWN : only, type: "" });
    },
    instanceof_expression(walk, node) {
      walk.visitField(node, "left");
      walk.visitField(node, "pattern");
      declarePattern(walk, walk.tree.child(node, "right"), walk.tree.child(node, "name"));
    },
    ...each("type_pattern record_pattern_component", (walk, node) => {
      const [type = NONE, name = NONE] = walk.tree.children(node);
      declarePattern(walk, type, name);
    }),
    switch_expression(walk, node) {
      const { tree } = walk;
      const condition = tree.child(node, "condition");
      const mayBeEnum = (kindOf(walk, typeOf(walk, condition)) ?? Primitive.other) === Primitive.other;
      const subject = walk.visit(condition);
      for (const branch of mayBeEnum ? tree.children(tree.child(node, "body")) : []) {
        for (const label of tree.children(branch)) walk.expected.set(label, subject);
      }
      walk.visitField(node, "body");
    },
    switch_label(walk, node) {
      const { tree } = walk;
      const subject = walk.expected.get(node);
      for (const item of tree.children(node)) {
        if (subject && tree.type(item) === "identifier") walk.use(step(subject, fieldKey(tree.source(item))), item);
        else walk.visit(item);
      }
    },
    lambda_expression: lambda,

    identifier: useVariable,
    this: (walk) => thisOf(walk),
    super: (walk) => baseOf(thisOf(walk)),
    field_access: fieldAccess,
    method_invocation: callMethod,
    method_reference(walk, node) {
      const [owner, name] = [walk.tree.first(node), walk.tree.lastLeaf(node)];
      const receiver = walk.visit(owner);
      if (!walk.tree.is(name, "new")) walk.useMember(receiver, owner, name, "use");
    },
    explicit_constructor_invocation(walk, node) {
      const keyword = walk.tree.child(node, "constructor");
      const type = walk.tree.is(keyword, "this") ? thisOf(walk).base : lookUp(walk, "super");
      walk.visitField(node, "object");
      callConstructor(walk, type ?? UNKNOWN, keyword, walk.tree.child(node, "arguments"));
    },
    object_creation_expression: creation,
    ...each("annotation marker_annotation", (walk, node) => {
      const name = walk.tree.child(node, "name");
      if (walk.tree.isLeaf(name)) walk.visitAs("type", name);
      walk.visitAs("use", walk.tree.child(node, "arguments"));
    }),
    element_value_pair: (walk, node) => walk.visitChildren(node, walk.tree.child(node, "key")),
    cast_expression(walk, node) {
      const [only = UNKNOWN, other] = walk.tree.children(node, "type").map((type) => walk.visitType(type));
      walk.visitField(node, "value");
      return other ? UNKNOWN : only;
    },
    array_access: (walk, node) => elementOf(walk.visitAround(node, walk.tree.child(node, "array"))),
    parenthesized_expression: (walk, node) => walk.visit(walk.tree.first(node)),
    class_literal(walk, node) {
      walk.visitType(walk.tree.first(node));
      return OUTSIDE;
    },
    string_literal: () => OUTSIDE,
  },
};

function thisOf(walk: Walk): Term {
  const type = enclosingType(walk);
  return type ? instanceOf(definitionNamed(type.qualifiedName)) : UNKNOWN;
}

/** `node` has the type, and `holder` the name and the value, which a loop takes the elements of. */
function declareVariable(walk: Walk, node: Node, holder: Node, isLoop = false): undefined {
  const { tree } = walk;
  const [type, value] = [tree.child(node, "type"), tree.child(holder, "value")];
  const name = tree.source(tree.child(holder, "name"));
  if (tree.is(type, "var") || tree.is(type, "val")) {
    // The value's own term would make each use of the variable a use of what gave it.
    const term = instanceOf(walk.visit(value));
    declareLocal(walk, name, isLoop ? { term: elementOf(term), type: "" } : { term, type: typeOf(walk, value) });
    return;
  }
  const term = inArrays(tree, walk.visitType(type), holder);
  if (isLoop) walk.visit(value);
  declareLocal(walk, name, { term, type: labelOf(tree, type, holder) });
  if (!isLoop) walk.visit(value);
}

/** Where a pattern's variable holds depends on the flow. So one that has a field's name may mean either. */
function declarePattern(walk: Walk, type: Node, nameNode: Node): undefined {
  const { tree } = walk;
  const name = tree.source(nameNode);
  const isInferred = tree.is(type, "var");
  const term = isInferred ? UNKNOWN : walk.visitType(type);
  const isKnown = !isInferred && !isField(walk, name);
  if (name) declareLocal(walk, name, isKnown ? { term, type: labelOf(tree, type) } : { term: UNKNOWN, type: "" });
}

function lambda(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const list = tree.child(node, "parameters");
  walk.inScope("function", () => {
    const names = tree.type(list) === "identifier" ? [list] : tree.children(list);
    const term = (names.length === 1 && walk.expected.get(node)) || UNKNOWN;
    if (tree.type(list) === "formal_parameters") declareParameters(walk, list);
    else for (const name of names) declareLocal(walk, tree.source(name), { term, type: "" });
    walk.visitField(node, "body");
  });
}

function fieldAccess(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [object, field] = [tree.child(node, "object"), tree.child(node, "field")];
  if (tree.is(field, "this")) return instanceOf(walk.visit(object));
  const isShort = tree.end(node) - tree.start(node) < 200;
  const start =
    isShort &&
    /^([a-z]\w*)(?:\.[a-z]\w*)*\.[A-Z]\w*[a-z]\w*$|^([a-z]\w*)(?:\.[a-z]\w*)+\.[A-Z]\w*$/.exec(tree.source(node));
  const first = start ? (start[1] ?? start[2] ?? "") : "";
  if (first && first !== "this" && first !== "super" && !isDeclared(walk, first)) return qualifiedType(walk, node);
  const base = walk.visit(object);
  return walk.use(step(base, fieldKey(tree.source(field))), field, "use", tree.isLeaf(object) ? object : NONE);
}

function creation(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [type, list] = [tree.child(node, "type"), tree.child(node, "arguments")];
  // In `outer.new Inner()`, the class is a member of the outer value.
  if (!tree.is(tree.firstChild(node), "new")) {
    walk.visit(tree.first(node));
    walk.visit(list);
    return UNKNOWN;
  }
  const created = walk.visitCallee(type, callShapeOf(walk, list));
  walk.visit(list);
  if (tree.childOfType(node, "class_body") === NONE) return instanceOf(created);
  return declareAnonymous(walk, node, `new ${labelOf(tree, type)}`, (own) => {
    walk.contracts.parents.push([own, readSupertype(walk, own, type) ? [0] : []]);
  });
}
