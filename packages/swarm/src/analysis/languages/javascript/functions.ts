import { Head, Mark } from "../../model/facts.ts";
import { ANY_TYPE } from "../../model/parameter.ts";
import type { Parameter, Shape, TypeHash } from "../../model/signatures.ts";
import { elementAt, parameterOf } from "../../syntax/compound-terms.ts";
import { type PrimitiveTypes, primitiveOf } from "../../syntax/primitives.ts";
import { head, instanceOf, qualify, resultOf, type Scope, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { hashNode } from "../../syntax/tokens.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { expect, expectedOf } from "./callbacks.ts";
import { commentOn, documentedParameter, documentedType } from "./jsdoc.ts";
import { useTypedLiteral } from "./literals.ts";
import { readValue } from "./values.ts";

/** Names that no source can spell, under which a scope keeps its class and its `this`. */
export const CLASS = "(class)";
export const THIS = "(this)";
/** And that under which a function's scope keeps the type that it must return. */
export const RESULT = "(result)";
/** Set in a scope whose functions a framework calls with this for their `this`, whatever object holds them. */
export const BOUND_THIS = "(bound this)";

export interface FunctionContext {
  /** The function's qualified name, if it is a construct. */
  own?: string;
  /** The qualified name of the class or object that it belongs to. */
  holder?: string;
  isStatic?: boolean;
}

export function isFunction(tree: SyntaxTree, node: Node): boolean {
  const type = tree.type(node);
  return type === "arrow_function" || type === "function_expression" || type === "generator_function";
}

/** Reads the parameters, return type and body of any kind of function or method. */
export function readFunction(walk: Walk, node: Node, context: FunctionContext = {}): undefined {
  const { tree, table } = walk;
  const { own, holder } = context;
  walk.inScope("function", () => {
    const bound = walk.scope.parent?.latest?.get(BOUND_THIS);
    if (bound) walk.scope.set(THIS, bound);
    else if (holder !== undefined) enterClass(walk, holder, context.isStatic);
    else if (tree.type(node) !== "arrow_function") walk.scope.set(THIS, UNKNOWN);
    if (isFunction(tree, node) && tree.child(node, "name") !== NONE) {
      walk.scope.hoist(tree.source(tree.child(node, "name")), own ? head(Head.entry + own) : UNKNOWN);
    }
    walk.visitField(node, "type_parameters");

    const expected = expectedOf(walk, node);
    const comment = commentOn(walk, node);
    const parameters: Term[] = [];

    for (const parameter of parametersOf(tree, node)) {
      const pattern = tree.child(parameter, "pattern");
      const type = tree.child(parameter, "type");
      const declared = type === NONE ? documentedParameter(walk, comment, parameter) : walk.visitType(type);
      const isRest = tree.type(pattern === NONE ? parameter : pattern) === "rest_pattern";
      const isInferred = type === NONE && declared === UNKNOWN && !isRest && expected !== UNKNOWN;
      const term = isInferred ? parameterOf(expected, parameters.length) : declared;
      if (tree.type(pattern) !== "this") parameters.push(mayHoldCallback(tree, type) ? declared : UNKNOWN);
      for (const decorator of tree.children(parameter, "decorator")) walk.visit(decorator);
      walk.visitField(parameter, "value");
      if (tree.type(pattern) === "this") walk.scope.set(THIS, term);
      else bindPattern(walk, pattern === NONE ? parameter : pattern, term);
      // `constructor(private store: Store)` declares a field.
      const isField = holder !== undefined && pattern !== parameter && pattern > tree.firstChild(parameter);
      if (!isField) continue;
      walk.alias(qualify(holder, tree.source(pattern)), term, table);
      declareVariable(walk, holder, tree.source(pattern), type);
    }

    const result = tree.child(node, "return_type");
    const term = result === NONE ? documentedType(walk, comment, "returns") : walk.visitType(result);
    if (own && (result !== NONE || term !== UNKNOWN)) walk.addType(own, term, table);
    if (own && parameters.some((type) => type !== UNKNOWN)) table.parameters.set(own, parameters);
    walk.scope.set(RESULT, term === UNKNOWN && expected !== UNKNOWN ? resultOf(expected) : term);
    const body = tree.child(node, "body");
    if (tree.type(body) === "statement_block") walk.visitChildren(body);
    else {
      expect(walk, body, () => walk.scope.find(RESULT));
      useReturned(walk, body);
      const value = readValue(walk, body);
      if (own) walk.noteResult(value);
    }
  });
}

/** A literal that a function returns has that function's type. */
export function useReturned(walk: Walk, value: Node): void {
  const { tree } = walk;
  if (!/^(object|array|parenthesized_expression)$/.test(tree.type(value))) return;
  let owner = tree.parent(value);
  while (owner !== NONE && !/function|^method_definition$/.test(tree.type(owner))) owner = tree.parent(owner);
  const annotation = tree.child(owner, "return_type");
  if (annotation !== NONE) useTypedLiteral(walk, value, walk.scope.find(RESULT), annotation);
}

/** Only such a parameter's type is of use to callers, so the outline is spared the others. */
function mayHoldCallback(tree: SyntaxTree, annotation: Node): boolean {
  return annotation !== NONE && !/^(array|tuple|readonly)_type$/.test(tree.type(tree.first(annotation)));
}

export function enterClass(walk: Walk, qualifiedName: string, isStatic = false): void {
  const type = head(Head.entry + qualifiedName);
  walk.scope.set(CLASS, type);
  walk.scope.set(THIS, isStatic ? type : instanceOf(type));
}

/** Binds the names in a pattern, and returns them. Taking a member out of a value is a use of that member. */
export function bindPattern(walk: Walk, pattern: Node, value: Term, scope: Scope = walk.scope): [string, Term][] {
  const { tree } = walk;
  const bound: [string, Term][] = [];
  const pending: [Node, Term][] = [[pattern, value]];
  for (const [node, term] of pending) {
    const type = tree.type(node);
    if (type === "identifier") bound.push([tree.source(node), term]);
    else if (type === "shorthand_property_identifier_pattern") {
      bound.push([tree.source(node), walk.mark(walk.useMember(term, NONE, node), Mark.shorthandKey)]);
    } else if (type === "pair_pattern") {
      const isPlain = tree.type(tree.firstChild(node)) === "property_identifier";
      if (!isPlain) walk.visit(tree.firstChild(node));
      pending.push([tree.child(node, "value"), isPlain ? walk.useMember(term, NONE, tree.firstChild(node)) : UNKNOWN]);
    } else if (type === "assignment_pattern" || type === "object_assignment_pattern") {
      walk.visitField(node, "right");
      pending.push([tree.firstChild(node), term]);
    } else if (type === "array_pattern") {
      let index = 0;
      for (let child = tree.firstChild(node); child !== NONE; child = tree.next(child)) {
        if (tree.is(child, ",")) index++;
        else if (tree.type(child) !== "") pending.push([child, elementAt(term, index)]);
      }
    } else if (type.endsWith("_pattern")) {
      const inner = type === "object_pattern" ? term : UNKNOWN;
      for (const child of tree.children(node)) pending.push([child, inner]);
    } else walk.visit(node);
  }
  for (const [name, term] of bound) scope.hoist(name, term);
  return bound;
}

const PRIMITIVES: PrimitiveTypes = { text: /^:\s*string$/, number: /^:\s*number$/, boolean: /^:\s*boolean$/ };

export function shapeOf(walk: Walk, node: Node): Shape {
  const { tree } = walk;
  const parameters: Parameter[] = [];
  for (const parameter of parametersOf(tree, node)) {
    const hasDefault = tree.type(parameter) === "assignment_pattern";
    const typed = tree.child(parameter, "pattern");
    const pattern = typed !== NONE ? typed : hasDefault ? tree.firstChild(parameter) : parameter;
    if (tree.type(pattern) === "this") continue;
    const isOptional =
      tree.type(parameter) === "optional_parameter" ||
      tree.child(parameter, "value") !== NONE ||
      /[:|]\s*void\s*(\||$)/.test(tree.source(tree.child(parameter, "type")).replace(/[<({].*[>)}]/s, ""));
    parameters.push({
      name: tree.type(pattern) === "identifier" ? tree.source(pattern) : "",
      type: typeHash(walk, tree.child(parameter, "type")),
      primitive: primitiveOf(tree.source(tree.child(parameter, "type")), PRIMITIVES),
      optional: hasDefault || isOptional ? true : undefined,
      by: tree.type(pattern) === "rest_pattern" ? "rest" : undefined,
    });
  }
  const readsArguments =
    tree.type(node) !== "arrow_function" && /(?<![\w$]|[^.]\.)arguments(\.length|\[|\))/.test(tree.source(node));
  if (readsArguments && parameters.at(-1)?.by !== "rest") parameters.push({ name: "arguments", by: "rest" });
  const manner = ["static", "async", "get", "set", "*"].filter((word) => tree.hasToken(node, word)).join(" ");
  return { parameters, result: typeHash(walk, tree.child(node, "return_type")), manner: manner || undefined };
}

function typeHash(walk: Walk, annotation: Node): TypeHash | undefined {
  if (annotation === NONE) return undefined;
  const { tree } = walk;
  const hashes: number[] = [];
  const pending = tree.children(annotation);
  for (const type of pending) {
    if (["union_type", "parenthesized_type"].includes(tree.type(type))) pending.push(...tree.children(type));
    else hashes.push(memberHash(walk, type));
  }
  return hashes.length === 1 ? hashes[0] : hashes;
}

/** Leaves out optional properties, so that adding one to a type written in place breaks nothing. */
function memberHash({ tree, tokens }: Walk, type: Node): number {
  if (tree.is(type, "any") || tree.is(type, "unknown")) return ANY_TYPE;
  if (tree.type(type) !== "object_type") return hashNode(tokens, type);
  const required = tree.children(type).filter((member) => !tree.hasToken(member, "?"));
  return required.reduce((sum, member) => (sum + hashNode(tokens, member)) & 0xffffff, 0);
}

function parametersOf(tree: SyntaxTree, node: Node): Node[] {
  const lone = tree.child(node, "parameter");
  return lone === NONE ? tree.children(tree.child(node, "parameters")) : [lone];
}
