import { ALL_BASES } from "../../model/facts.ts";
import type { Parameter, Shape } from "../../model/signatures.ts";
import { type PrimitiveTypes, primitiveOf } from "../../syntax/primitives.ts";
import { boundedBy, collectionOf, instanceOf, qualify, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { hashText } from "../../syntax/tokens.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { resultName } from "./handovers.ts";

export function declareFunction(walk: Walk, node: Node, holder?: string): undefined {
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

export function readFunction(walk: Walk, node: Node, own?: string): undefined {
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
      const declared: Term[] = [];
      if (field === "parameters" && own) walk.contracts.parameters.push([own, declared]);
      for (const { name, type, isVariadic } of parametersOf(tree, tree.child(node, field))) {
        const term = walk.visitType(type);
        if (field === "result") walk.scope.set(resultName(declared.length), term);
        declared.push(term);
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

const PRIMITIVES: PrimitiveTypes = { text: /^string$/, number: /^(u?int\d*|float\d+|byte|rune)$/, boolean: /^bool$/ };

/** The same for a built-in type and its other name. */
function typeHash({ tree }: Walk, type: Node): number {
  const text = tree
    .source(type)
    .replace(/\bbyte\b/g, "uint8")
    .replace(/\brune\b/g, "int32")
    .replace(/\bany\b/g, "interface{}")
    .replace(/\/\/.*|[\s,;]/g, "");
  return hashText(text, 0, text.length) >>> 8;
}

function shapeOf(walk: Walk, node: Node): Shape {
  const { tree } = walk;
  const parameters = parametersOf(tree, tree.child(node, "parameters")).map(({ name, type, isVariadic }): Parameter => {
    const primitive = primitiveOf(tree.source(type), PRIMITIVES);
    return { name: tree.source(name), type: typeHash(walk, type), primitive, by: isVariadic ? "rest" : undefined };
  });
  const results = parametersOf(tree, tree.child(node, "result"));
  return { parameters, result: results.reduce((hash, { type }) => (hash * 31 + typeHash(walk, type)) & 0xffffff, 0) };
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

export function declareType(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const whole = tree.hasToken(tree.parent(node), "(") ? node : tree.parent(node);
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  const value = tree.child(node, "type");
  const type =
    tree.type(value) === "struct_type" ? "struct" : tree.type(value) === "interface_type" ? "interface" : "type";
  const body = type === "type" ? NONE : tree.next(tree.firstChild(value));
  const place = { name, nameNode, first: whole, last: whole, head: whole, body };
  const term = walk.define({ type, kind: "class", ...place }, (own) => {
    walk.inScope("block", () => {
      readTypeParameters(walk, node);
      if (type === "type" && !mayHaveMethods(walk, value)) walk.contracts.parents.push([own, []]);
      if (type === "type") return walk.addType(own, walk.visit(value));
      for (const member of tree.children(type === "struct" ? body : value)) readMember(walk, member, own);
      if (type === "struct") walk.table.records.set(own, { fields: fieldsOf(tree, body), plainBases: ALL_BASES });
    });
  });
  walk.bindDefinition(name, term);
}

function mayHaveMethods({ tree, rules }: Walk, type: Node): boolean {
  const isNamed = /^(type_identifier|(qualified|generic|pointer|parenthesized)_type)$/.test(tree.type(type));
  return isNamed && (tree.is(type, "error") || !rules.builtins.has(tree.source(type)));
}

/** A literal without keys gives every field, in order. Each `_` is named by its place. */
function fieldsOf(tree: SyntaxTree, body: Node): Parameter[] {
  return tree
    .children(body)
    .flatMap((field) => (tree.child(field, "name") === NONE ? tree.child(field, "type") : tree.children(field, "name")))
    .map((name, place) => ({ name: tree.is(name, "_") ? String(place) : tree.source(name) }));
}

/** An embedded type is a base, and in a struct also a field. */
function readMember(walk: Walk, member: Node, holder: string): void {
  const { tree } = walk;
  const names = tree.children(member, "name");
  const type = tree.type(member) === "field_declaration" ? tree.child(member, "type") : member;
  if (tree.type(member) === "method_elem") declareFunction(walk, member, holder);
  else if (names.length > 0) {
    const term = walk.visitType(type);
    for (const name of names) {
      walk.alias(qualify(holder, tree.source(name)), term);
      declareVariable(walk, holder, tree.source(name), type);
    }
  } else {
    const base = walk.visitBase(holder, type);
    if (type !== member) walk.alias(qualify(holder, tree.source(type).replace(/\[.*|^\w*\./gs, "")), instanceOf(base));
  }
}

export function bindNames(walk: Walk, names: Node[], values: Term[]): void {
  for (const [index, node] of names.entries()) {
    const name = walk.tree.source(node);
    if (name === "" || name === "_") continue;
    if (walk.scope.isShared) walk.bind(name, values[index] ?? UNKNOWN);
    else walk.scope.set(name, values[index] ?? UNKNOWN);
  }
}
