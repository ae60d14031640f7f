// Classes, interfaces, enums and records, with or without a name.
import { ALL_BASES } from "../../model/facts.ts";
import { collectionOf, definitionNamed, instanceOf, OUTSIDE, qualify, step, type Term } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { callConstructor } from "./calls.ts";
import { declareAccessor, noteLombok } from "./generated.ts";
import { KNOWN_SUPERTYPES, OF_ENUM } from "./jdk.ts";
import { hasModifier, placeOf } from "./modifiers.ts";
import { declareField, declareLocalType, fieldKey } from "./names.ts";
import {
  declareTypeParameters,
  fullNamesOf,
  inArrays,
  labelOf,
  parametersOf,
  readMemberType,
  shapeOf,
} from "./types.ts";

const TYPES = new Map<string, "interface" | "enum">([
  ["interface_declaration", "interface"],
  ["annotation_type_declaration", "interface"],
  ["enum_declaration", "enum"],
]);

export function declareType(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const type = TYPES.get(tree.type(node)) ?? "class";
  const place = placeOf(tree, node);
  if (walk.current.type === "method") {
    declareLocalType(walk, place.name, step(definitionNamed(walk.owner), place.name));
  }
  const isTest = walk.inTestFile && /^Test|(Tests?|IT|TestCase)$/.test(place.name);
  const namesFile = walk.current.type === "file" && hasModifier(tree, node, "public");
  walk.define({ type, kind: "class", isTest, ...place }, (own) =>
    walk.inScope("block", () => {
      walk.visit(tree.childOfType(node, "modifiers"));
      if (namesFile) walk.contracts.mark(own, "namesFile");
      declareTypeParameters(walk, node);
      const superclass = tree.first(tree.child(node, "superclass"));
      const list = type === "interface" ? tree.childOfType(node, "extends_interfaces") : tree.child(node, "interfaces");
      const parent = readSupertype(walk, own, superclass);
      walk.contracts.parents.push([own, parent ? [0] : []]);
      for (const supertype of tree.children(tree.first(list))) readSupertype(walk, own, supertype);
      walk.visitAs("type", tree.child(node, "permits"));
      walk.scope.set("super", parent ?? OUTSIDE);

      const members = membersOf(tree, place.body);
      const hasBodies = members.some(
        (each) => tree.type(each) === "enum_constant" && tree.child(each, "body") !== NONE,
      );
      if (type === "interface" || hasBodies || hasModifier(tree, node, "abstract"))
        walk.contracts.mark(own, "abstract");
      for (const method of type === "enum" ? OF_ENUM : []) supply(walk, own, method);
      if (tree.type(node) === "annotation_type_declaration") supply(walk, own, "annotationType");
      const isGenerated = noteLombok(walk, node, members);
      if (tree.type(node) === "record_declaration") readComponents(walk, node, members);
      else if (type === "class" && !isGenerated && !members.some((it) => tree.type(it) === "constructor_declaration")) {
        walk.table.records.set(own, { fields: [], plainBases: ALL_BASES });
        if (parent) callConstructor(walk, parent, place.nameNode, NONE);
      }
      readMembers(walk, members);
    }),
  );
}

/** A class with no name: the body after `new Base()`, or after an enum's constant. Gives its instance. */
export function declareAnonymous(walk: Walk, node: Node, name: string, readBase: (own: string) => void): Term {
  const { tree } = walk;
  const body = tree.childOfType(node, "class_body");
  const place = { name, nameNode: NONE, first: node, last: node, head: node, body };
  let qualifiedName = "";
  walk.inScope("function", () =>
    walk.define({ type: "class", kind: "class", ...place }, (own) => {
      qualifiedName = own;
      walk.contracts.mark(own, "unshared");
      readBase(own);
      readMembers(walk, membersOf(tree, body));
    }),
  );
  return instanceOf(definitionNamed(qualifiedName));
}

/** Gives the supertype, unless it is one of the JDK whose methods are known. */
export function readSupertype(walk: Walk, own: string, node: Node): Term | undefined {
  if (node === NONE) return undefined;
  const { tree, current } = walk;
  const raw = tree.source(tree.type(node) === "generic_type" ? tree.first(node) : node);
  const [methods] = fullNamesOf(walk, raw).flatMap((name) =>
    KNOWN_SUPERTYPES.has(name) ? [KNOWN_SUPERTYPES.get(name)] : [],
  );
  // The name is looked up outside the class, and it is still the class that uses it.
  walk.current = { ...(current.parent ?? current), index: current.index, recursions: current.recursions };
  const term = methods ? walk.visitAs("type", node) : walk.visitBase(own, node);
  walk.current = current;
  for (const method of methods ?? []) supply(walk, own, method);
  return methods ? undefined : term;
}

/** Notes a method that a class has without declaring it. */
function supply(walk: Walk, own: string, method: string): void {
  walk.table.dynamic.add(qualify(own, method));
  walk.contracts.mark(qualify(own, method), "supplied");
}

function membersOf(tree: SyntaxTree, body: Node): Node[] {
  return tree
    .children(body)
    .flatMap((node) => (tree.type(node) === "enum_body_declarations" ? tree.children(node) : node));
}

/** A field holds throughout its class, so all are declared before any code is read. */
function readMembers(walk: Walk, members: Node[]): void {
  const { tree } = walk;
  const results = new Map<string, string>();
  for (const member of members) {
    const type = tree.child(member, "type");
    const name = tree.source(tree.child(member, "name"));
    if (tree.type(member) === "enum_constant") declareField(walk, name, walk.current.name);
    for (const declarator of tree.children(member, "declarator")) {
      declareField(walk, tree.source(tree.child(declarator, "name")), labelOf(tree, type, declarator));
    }
    if (tree.type(member) !== "method_declaration") continue;
    const result = tree.child(member, "type_parameters") === NONE ? labelOf(tree, type, member) : "";
    results.set(name, (results.get(name) ?? result) === result ? result : "");
  }
  // An inherited overload may give another result.
  const hasBases = walk.table.types.has(walk.owner);
  for (const [name, type] of results) declareField(walk, `${name}()`, hasBases ? "" : type);
  for (const member of members) walk.visit(member);
}

export function declareFields(walk: Walk, node: Node): undefined {
  const { tree, owner } = walk;
  walk.visit(tree.childOfType(node, "modifiers"));
  const type = tree.child(node, "type");
  const declared = readMemberType(walk, type);
  for (const declarator of tree.children(node, "declarator")) {
    const key = fieldKey(tree.source(tree.child(declarator, "name")));
    const value = tree.child(declarator, "value");
    walk.alias(qualify(owner, key), inArrays(tree, declared, declarator));
    if (walk.table === walk.local) walk.table.dynamic.add(qualify(owner, key));
    declareVariable(walk, owner, key, type, value);
    walk.inScope("function", () => walk.visit(value));
  }
}

export function declareConstant(walk: Walk, node: Node): undefined {
  const { tree, owner } = walk;
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  const type = definitionNamed(owner);
  walk.visit(tree.childOfType(node, "modifiers"));
  walk.alias(qualify(owner, fieldKey(name)), instanceOf(type));
  declareVariable(walk, owner, fieldKey(name), tree.child(node, "arguments"));
  walk.inScope("function", () => callConstructor(walk, type, nameNode, tree.child(node, "arguments")));
  if (tree.child(node, "body") !== NONE) declareAnonymous(walk, node, `new ${name}`, (own) => walk.addType(own, type));
}

/** Each component of a record is a field, a method that gives it, and a parameter of its constructor. */
function readComponents(walk: Walk, node: Node, members: Node[]): void {
  const { tree, owner } = walk;
  const list = tree.child(node, "parameters");
  const components = parametersOf(tree, list);
  for (const { holder, type, label, isRest } of components) {
    const name = tree.source(tree.child(holder, "name"));
    const declared = readMemberType(walk, type);
    const term = isRest ? collectionOf(declared) : declared;
    declareField(walk, name, label);
    walk.alias(qualify(owner, fieldKey(name)), term);
    declareVariable(walk, owner, fieldKey(name), type);
    declareAccessor(walk, name, term, members);
    walk.contracts.mark(qualify(owner, name), "supplied");
    declareVariable(walk, owner, name, tree.child(node, "name"), type);
  }
  const { parameters: fields, overload } = shapeOf(walk, NONE, list);
  walk.table.records.set(owner, { fields, plainBases: ALL_BASES });
  const isCanonical = (member: Node) =>
    tree.type(member) === "compact_constructor_declaration" ||
    (tree.type(member) === "constructor_declaration" &&
      shapeOf(walk, member, tree.child(member, "parameters")).overload === overload);
  // Beside the constructors that it declares, it then has one that it does not.
  if (!members.some(isCanonical)) walk.table.dynamic.add(qualify(owner, walk.current.name));
}
