// Variables, fields, prototypes, and the types that are declared along with them.
import { TAG, USING } from "../../model/facts.ts";
import { collectionOf, definitionNamed, instanceOf, qualify, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { declaredValue, layered, readDeclarator, visitLayers } from "./declarators.ts";
import { construct, initialise } from "./expressions.ts";
import { fileOf, later, wholeOf } from "./file-state.ts";
import { declareFunction } from "./functions.ts";
import { enter, pathOf, THIS, typeKey, usePath, useType, withoutArguments } from "./names.ts";

/** Outside functions, where other files can reach a name. */
function isShared({ scope }: Walk): boolean {
  return scope.isShared || (scope.kind === "block" && scope.latest?.has(TEMPLATE) === true);
}
const TEMPLATE = "(template)";

export function template(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const list = tree.child(node, "parameters");
  const wasShared = isShared(walk);
  walk.inScope("block", () => {
    if (wasShared) walk.scope.set(TEMPLATE, UNKNOWN);
    for (const item of tree.children(list)) {
      const name = tree.childOfType(item, "type_identifier");
      if (tree.type(item).includes("type_parameter")) walk.scope.set(typeKey(tree.source(name)), UNKNOWN);
      else walk.visit(item);
    }
    walk.visitChildren(node, list);
  });
}

/** Binds a name that is no construct. Another name in its place, with the same `parts`, is taken for a rename. */
export function bind(walk: Walk, name: string, value: Term, parts: Node[], owner = walk.owner): void {
  if (isShared(walk)) {
    walk.alias(qualify(owner, name), value);
    declareVariable(walk, owner, name, ...parts);
  } else walk.scope.set(name, value);
}

export function declaration(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const typeNode = tree.child(node, "type");
  const nodes = tree.children(node, "declarator");
  const isAlone = nodes.length === 1 && tree.child(typeNode, "body") === NONE;
  let type: Term | undefined;
  for (const each of nodes) {
    const declarator = readDeclarator(tree, each);
    const { name, layers, callable } = declarator;
    if (callable !== NONE && isShared(walk)) {
      const whole = isAlone ? wholeOf(walk, node) : each;
      later(walk, () => declareFunction(walk, node, declarator, whole));
      continue;
    }
    type ??= walk.visit(typeNode);
    visitLayers(walk, layers);
    const given = tree.child(each, "value");
    const initialiser =
      given === NONE
        ? tree.child(node, nodes.length === 1 && tree.type(node) === "declaration" ? "value" : "default_value")
        : given;
    // In a body, `Lock lock(mutex);` reads as a prototype.
    const declared = declaredValue(
      tree,
      type,
      layers.filter((layer) => layer !== callable),
    );
    if (tree.type(initialiser) === "argument_list" && layers.length === 0) construct(walk, type, initialiser);
    const value = initialise(walk, initialiser, declared);
    const isInferred = tree.is(typeNode, "auto");
    if (tree.type(name) === "qualified_identifier") walk.visit(name);
    else if (tree.isLeaf(name)) bind(walk, tree.source(name), isInferred ? value : declared, [typeNode, initialiser]);
    else for (const part of tree.children(name)) walk.scope.set(tree.source(part), UNKNOWN);
  }
  if (nodes.length === 0) walk.visit(typeNode);
  walk.visit(tree.childOfType(node, "bitfield_clause"));
}

export function typedef(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const typeNode = tree.child(node, "type");
  const nodes = tree.children(node, "declarator");
  const tag = tree.source(tree.child(typeNode, "name"));
  const hasBody = tree.child(typeNode, "body") !== NONE;
  let type: Term | undefined;
  for (const [at, each] of nodes.entries()) {
    const { name: nameNode, layers } = readDeclarator(tree, each);
    const name = tree.source(nameNode);
    const whole = at === 0 && (nodes.length === 1 || hasBody) ? wholeOf(walk, node) : each;
    const isSameType =
      layers.length === 0 &&
      tree.type(typeNode).endsWith("_specifier") &&
      (tag === name || (hasBody && tag === "" && at === 0));
    // In C a tag is no name of a type by itself, so the typedef's name is the one that counts.
    const hidesTag = hasBody && at === 0 && layers.length === 0 && !fileOf(walk).isCpp && isShared(walk);
    if (hidesTag || (isSameType && hasBody && at === 0)) {
      type = defineRecord(walk, typeNode, nameNode, [whole, whole]);
      if (tag && tag !== name) walk.alias(TAG + tag, type);
    }
    // `typedef struct list list;` only says that the struct is somewhere.
    else if (isSameType) bindType(walk, name);
    else if (whole === each && at > 0 && hasBody) bindType(walk, name, layered(tree, type ?? UNKNOWN, layers));
    else {
      defineAlias(walk, nameNode, whole, () => {
        type ??= walk.visit(typeNode);
        visitLayers(walk, layers);
        return layered(tree, type, layers);
      });
    }
  }
}

/** `using Name = Type;` */
export function aliasDeclaration(walk: Walk, node: Node): undefined {
  defineAlias(walk, walk.tree.child(node, "name"), wholeOf(walk, node), () => walk.visitField(node, "type"));
}

function defineAlias(walk: Walk, nameNode: Node, whole: Node, read: () => Term): undefined {
  const { tree, owner } = walk;
  const name = tree.source(nameNode);
  if (!isShared(walk)) return void walk.scope.set(typeKey(name), read());
  const body = tree.child(tree.child(whole, "type"), "body");
  walk.define({ type: "type", kind: "class", name, nameNode, first: whole, last: whole, head: whole, body }, (own) => {
    walk.owner = owner;
    walk.addType(own, read());
  });
}

function bindType(walk: Walk, name: string, type = UNKNOWN): void {
  if (isShared(walk)) bind(walk, name, type, type === UNKNOWN ? [] : [NONE]);
}

/** A struct, a union, a class or an enum, whether it is defined here or only named. */
export function record(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const name = tree.child(node, "name");
  const parent = tree.parent(node);
  const standsAlone =
    tree.field(node) !== "type" ||
    (tree.child(parent, "declarator") === NONE && /^(?:field_)?declaration$/.test(tree.type(parent)));
  if (tree.child(node, "body") === NONE) {
    if (!standsAlone) return tree.isLeaf(name) ? useType(walk, name, TAG) : walk.visit(name);
    if (tree.isLeaf(name)) bindType(walk, tree.source(name));
    return UNKNOWN;
  }
  if (name !== NONE) {
    const whole = standsAlone ? wholeOf(walk, tree.field(node) === "type" ? parent : node) : node;
    return defineRecord(walk, node, name, [
      whole,
      standsAlone && tree.is(tree.next(whole), ";") ? tree.next(whole) : whole,
    ]);
  }
  const { owner } = walk;
  if (standsAlone || tree.type(node) === "enum_specifier") {
    readMembers(walk, node, owner, owner);
    return UNKNOWN;
  }
  // A type with no name is known by the first thing that has it.
  const own = qualify(owner, `(${tree.source(readDeclarator(tree, tree.child(parent, "declarator")).name)})`);
  walk.table.definitions.set(own, "class");
  walk.owner = own;
  walk.inScope("class", () => readMembers(walk, node, own, owner));
  walk.owner = owner;
  return definitionNamed(own);
}

function defineRecord(walk: Walk, node: Node, written: Node, [first, last]: [Node, Node]): Term {
  const { tree } = walk;
  const path = pathOf(walk, written);
  const nameNode = withoutArguments(walk, path.pop() ?? NONE);
  const name = tree.source(nameNode);
  const isLocal = !isShared(walk);
  // In C, a type that is declared inside a struct belongs to the file.
  const around = fileOf(walk).isCpp || isLocal ? walk.owner : "";
  const owner = path.map((part) => tree.source(withoutArguments(walk, part))).reduce(qualify, around);
  const type =
    tree.type(node) === "enum_specifier" ? "enum" : tree.type(node) === "class_specifier" ? "class" : "struct";
  const place = { name, nameNode, first, last, head: first, body: tree.child(node, "body") };
  let defined = UNKNOWN;
  walk.define({ type, kind: "class", owner, ...place }, (own) => {
    defined = definitionNamed(own);
    if (isLocal) walk.scope.set(typeKey(name), defined);
    usePath(walk, path);
    for (const base of tree.children(tree.childOfType(node, "base_class_clause"))) {
      if (tree.type(base) !== "access_specifier") walk.visitBase(own, base);
    }
    if (type === "enum") return readMembers(walk, node, own, owner);
    walk.inScope("class", () => {
      if (fileOf(walk).isCpp) enter(walk, own);
      walk.scope.set(THIS, collectionOf(instanceOf(defined)));
      readMembers(walk, node, own, owner);
    });
  });
  return defined;
}

function readMembers(walk: Walk, node: Node, own: string, around: string): undefined {
  const { tree } = walk;
  const body = tree.child(node, "body");
  if (tree.type(node) !== "enum_specifier") return walk.visitChildren(body);
  const { isCpp } = fileOf(walk);
  const isScoped = tree.hasToken(node, "class") || tree.hasToken(node, "struct");
  const owners = new Set(isScoped ? [own] : isCpp ? [around, own] : [""]);
  for (const variant of tree.children(body)) {
    const value = tree.child(variant, "value");
    walk.visit(value);
    for (const owner of owners) bind(walk, tree.source(tree.child(variant, "name")), UNKNOWN, [value], owner);
  }
}

export function namespace(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  // The names in an unnamed or an inline namespace belong to the one around it.
  const names = tree.hasToken(node, "inline") ? [] : (tree.source(tree.child(node, "name")).match(/[^\s:]+/g) ?? []);
  const open = ([name, ...inner]: string[]): unknown =>
    name === undefined
      ? walk.visitChildren(tree.child(node, "body"))
      : walk.inNamespace(qualify(walk.owner, name), () =>
          walk.inScope("module", () => {
            enter(walk, walk.owner);
            open(inner);
          }),
        );
  open(names);
}

/** `using namespace a;`, `using a::b;` and `namespace b = a;`. One in a function counts for all its namespace. */
export function using(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const target = tree.children(node).at(-1) ?? NONE;
  const parts = tree.type(target) === "nested_namespace_specifier" ? namesIn(walk, target) : pathOf(walk, target);
  const term = usePath(walk, parts);
  const name = tree.source(tree.type(node) === "using_declaration" ? (parts.at(-1) ?? NONE) : tree.child(node, "name"));
  if (tree.type(node) === "using_declaration" && tree.hasToken(node, "namespace")) {
    walk.alias(qualify(walk.scope.nearest("module").owner, USING), term, walk.outline);
  } else if (walk.scope.kind === "class" && tree.is(withoutArguments(walk, parts.at(-2) ?? NONE), name)) {
    // `using Base::Base;` gives a class more constructors than it declares.
    walk.outline.dynamic.add(qualify(walk.owner, walk.current.name));
  } else if (isShared(walk)) walk.alias(qualify(walk.owner, name), term);
  else walk.scope.set(typeKey(name), term);
}

function namesIn({ tree }: Pick<Walk, "tree">, node: Node): Node[] {
  return tree.children(node).flatMap((child) => (tree.isLeaf(child) ? child : namesIn({ tree }, child)));
}
