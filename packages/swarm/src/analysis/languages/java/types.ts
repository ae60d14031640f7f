// Types where they are written, and what a signature makes of them.
import { Step } from "../../model/facts.ts";
import { overloadOf, typeLabel } from "../../model/overloads.ts";
import { ANY_TYPE, type Parameter, Primitive, type TypeHash } from "../../model/parameter.ts";
import type { Shape } from "../../model/signatures.ts";
import { type PrimitiveTypes, primitiveOf } from "../../syntax/primitives.ts";
import { each, type Handler } from "../../syntax/rules.ts";
import { boundedBy, collectionOf, moduleNamed, OUTSIDE, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { hashText } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { CONTAINERS, NARROWER } from "./jdk.ts";
import { declareLocalType, localType, useType } from "./names.ts";

const PRIMITIVES: PrimitiveTypes = {
  text: /^String$/,
  number: /^(byte|short|char|int|long|float|double|Byte|Short|Character|Integer|Long|Float|Double)$/,
  boolean: /^[bB]oolean$/,
};
/** What a string, a number or a boolean can be passed for, besides its own type. */
const ABOVE_PRIMITIVES = /^(Object|Number|Comparable|Serializable|CharSequence|Constable|ConstantDesc)$/;

export const typeHandlers: Record<string, Handler> = {
  type_identifier: useType,
  ...each("integral_type floating_point_type boolean_type void_type", () => OUTSIDE),
  ...each("scoped_type_identifier scoped_identifier", qualifiedType),
  annotated_type: (walk, node) => walk.visitAround(node, walk.tree.children(node).at(-1) ?? NONE),
  array_type: (walk, node) => inArrays(walk.tree, walk.visitField(node, "element"), node),
  wildcard(walk, node) {
    const bound = walk.visitAround(node, walk.tree.children(node).at(-1) ?? NONE);
    return walk.tree.hasToken(node, "extends") ? bound : UNKNOWN;
  },
  generic_type(walk, node) {
    const { tree } = walk;
    const [raw = NONE, list = NONE] = tree.children(node);
    const held = tree.children(list).map((argument) => walk.visitAs("type", argument));
    const type = walk.visit(raw);
    const isHeld = !/^(superclass|type_list|object_creation_expression)$/.test(tree.type(tree.parent(node)));
    const isContainer = fullNamesOf(walk, tree.source(raw)).some((name) => CONTAINERS.has(name));
    return isHeld && isContainer ? collectionOf(held.at(-1) ?? UNKNOWN) : type;
  },
};

/** The names with a package that a type's name may stand for, by the file's imports. */
export function fullNamesOf({ outline }: Walk, name: string): string[] {
  if (name.includes(".")) return [name];
  const imported = outline.aliases.get(name)?.[0]?.base?.step.slice(1);
  return imported ? [imported] : ["java.lang", ...outline.opens].map((opened) => `${opened}.${name}`);
}

/** `a.b.Outer.Inner`, in a type, an import or an expression. By custom a package is in lower case, and a type is not. */
export function qualifiedType(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const [owner, name] = [tree.first(node), tree.lastLeaf(node)];
  const written = tree.source(node).replace(/\s/g, "");
  if (/\.\p{Lu}|^\p{Lu}/u.test(written.slice(0, written.lastIndexOf(".")))) {
    return walk.useMember(walk.visit(owner), owner, name);
  }
  return walk.use(step(moduleNamed(written), tree.source(name)), name);
}

/** Adds the brackets that follow a type or a name. */
export function inArrays(tree: SyntaxTree, term: Term, holder: Node): Term {
  const brackets = tree.source(tree.child(holder, "dimensions")).match(/\[/g) ?? [];
  return [...brackets].reduce(collectionOf, term);
}

export function declareTypeParameters(walk: Walk, node: Node): void {
  const { tree } = walk;
  const parameters = tree.children(tree.child(node, "type_parameters"));
  const nameOf = (parameter: Node) => tree.source(tree.childOfType(parameter, "type_identifier"));
  for (const parameter of parameters) declareLocalType(walk, nameOf(parameter), UNKNOWN);
  for (const parameter of parameters) {
    const bounds = tree.children(tree.childOfType(parameter, "type_bound")).map((type) => walk.visitAs("type", type));
    const [only = UNKNOWN] = bounds.length === 1 ? bounds : [];
    declareLocalType(walk, nameOf(parameter), only === OUTSIDE || only === UNKNOWN ? UNKNOWN : boundedBy(only));
  }
}

export function isTypeVariable(walk: Walk, label: string): boolean {
  const term = localType(walk, label.replace(/\[.*/, ""));
  return term === UNKNOWN || term?.step === Step.bounded;
}

/** The label of the type that is declared for a name, with any brackets that follow that name. */
export function labelOf(tree: SyntaxTree, type: Node, holder = NONE): string {
  const written = tree.source(type) + tree.source(tree.child(holder, "dimensions"));
  return typeLabel(written.replace(/\/\*[\s\S]*?\*\/|\/\/.*|@[\w.]+(\s*\([^)]*\))?/g, ""));
}

/** The kind of value that has a type. It is not known for a type variable, and `Character` is often a project's own. */
export function kindOf(walk: Walk, label: string): Primitive | undefined {
  return label === "" || label === "Character" || isTypeVariable(walk, label)
    ? undefined
    : (primitiveOf(label, PRIMITIVES) ?? Primitive.other);
}

export interface Declared {
  /** What holds the name, and any brackets after it. */
  holder: Node;
  type: Node;
  label: string;
  isRest: boolean;
}

export function parametersOf(tree: SyntaxTree, list: Node): Declared[] {
  return tree.children(list).flatMap((node): Declared[] => {
    if (tree.type(node) === "formal_parameter") {
      const type = tree.child(node, "type");
      return [{ holder: node, type, label: labelOf(tree, type, node), isRest: false }];
    }
    if (tree.type(node) !== "spread_parameter") return [];
    const type = tree.children(node).find((child) => tree.type(child) !== "modifiers") ?? NONE;
    const holder = tree.childOfType(node, "variable_declarator");
    return [{ holder, type, label: `${labelOf(tree, type)}[]`, isRest: true }];
  });
}

/** `method` has the result and the type variables, and `list` the parameters. */
export function shapeOf(walk: Walk, method: Node, list: Node): Shape {
  const { tree } = walk;
  const own = tree.children(tree.child(method, "type_parameters"));
  const variables = own.map((each) => tree.source(tree.childOfType(each, "type_identifier")));
  const isGeneric = (label: string) => variables.includes(label.replace(/\[.*/, "")) || isTypeVariable(walk, label);
  const declared = parametersOf(tree, list);
  const parameters = declared.map(({ holder, label, isRest }): Parameter => {
    const name = tree.source(tree.child(holder, "name"));
    const type = isGeneric(label) ? undefined : takenFor(label);
    if (isRest) return { name, type, by: "rest" };
    return {
      name,
      type,
      primitive: type === undefined || ABOVE_PRIMITIVES.test(label) ? undefined : kindOf(walk, label),
    };
  });
  const result = labelOf(tree, tree.child(method, "type"), method);
  const shape: Shape = { parameters, overload: overloadOf(declared.map(({ label }) => label)) };
  // No caller relies on `void`.
  if (result && !isGeneric(result)) shape.result = result === "void" ? ANY_TYPE : takenFor(result);
  return shape;
}

/** A type, with those that can stand for it. A primitive and its box are one. */
function takenFor(label: string): TypeHash {
  if (label === "Object") return ANY_TYPE;
  const boxed = label === "Integer" ? "int" : label === "Character" ? "char" : label.toLowerCase();
  const plain = label !== "String" && primitiveOf(label, PRIMITIVES) ? boxed : label;
  const hash = (type: string) => hashText(type, 0, type.length) >>> 8;
  const narrower = NARROWER.get(plain);
  return narrower ? [plain, ...narrower].map(hash) : hash(plain);
}

/** A member whose type is a variable has, for its users, whatever type they have put in for that. */
export function readMemberType(walk: Walk, type: Node): Term {
  const term = walk.visitType(type);
  let inner: Term | undefined = term;
  while (inner && inner.step !== Step.bounded) inner = inner.base;
  return inner ? UNKNOWN : term;
}
