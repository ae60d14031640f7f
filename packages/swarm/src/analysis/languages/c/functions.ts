import { Head, Mark } from "../../model/facts.ts";
import { collectionOf, head, instanceOf, qualify, step, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { type Declarator, declaredValue, readDeclarator, shapeOf, visitLayers } from "./declarators.ts";
import { fileOf, wholeOf } from "./file-state.ts";
import { enter, local, pathOf, THIS, usePath, useType, withoutArguments } from "./names.ts";

export function functionDefinition(walk: Walk, node: Node): undefined {
  const declarator = readDeclarator(walk.tree, walk.tree.child(node, "declarator"));
  // In a body, this is a macro that takes a block.
  const isNested = walk.current.shape !== null && walk.scope.kind !== "class";
  if (declarator.callable === NONE || isNested) return walk.inScope("block", () => walk.visitChildren(node));
  declareFunction(walk, node, declarator, wholeOf(walk, node));
}

/** Adds a definition or a prototype, which spans `whole`. */
export function declareFunction(walk: Walk, node: Node, declarator: Declarator, whole: Node): void {
  const { tree, table, owner: around } = walk;
  const path = pathOf(walk, declarator.name);
  const nameNode = withoutArguments(walk, path.pop() ?? NONE);
  const body = tree.type(node) === "function_definition" ? (tree.children(node).at(-1) ?? NONE) : NONE;
  const isPure = /=\s*0\s*;$/.test(tree.source(node)) && tree.child(node, "body") === NONE;
  const isPrototype = body === NONE || isPure;
  // A friend belongs to the namespace around its class.
  const isFriend = tree.type(tree.parent(node)) === "friend_declaration";
  const isMember = walk.scope.kind === "class" || (walk.scope.kind === "block" && walk.scope.parent?.kind === "class");
  const qualifiers = path.filter((part) => part !== NONE).map((part) => tree.source(withoutArguments(walk, part)));
  const owner = qualifiers.reduce(qualify, isFriend ? around.replace(/\.?[^.]*$/, "") : around);
  const isMethod = path.length > 0 || (isMember && !isFriend);
  const macro = definingMacro(walk, node, declarator);
  const name = macro ?? nameOf(tree.source(nameNode));
  const shape = shapeOf(tree, node, declarator, !fileOf(walk).isCpp && !macro);
  const has = (holder: Node, word: string) =>
    tree.children(holder).some((child) => tree.is(child, word)) || tree.hasToken(holder, word);
  if (shape.head && !isMethod && has(node, "static")) shape.head.isPrivate = true;
  // A specialisation has other types than the template that it stands for.
  if (macro) delete shape.overload;
  if (macro || nameNode !== pathOf(walk, declarator.name).at(-1) || /^template\s*<\s*>/.test(tree.source(whole)))
    delete shape.head;

  const kind = macro ? undefined : isPrototype ? "prototype" : "function";
  const isTest = macro ? /TEST|SCENARIO/.test(macro) : walk.inTestFile && /^test|_test$/i.test(name);
  const initialisers = tree.childOfType(node, "field_initializer_list");
  const place = {
    name,
    nameNode,
    first: whole,
    last: whole,
    head: whole,
    body: isPure ? NONE : initialisers === NONE ? body : initialisers,
  };
  walk.define({ type: isMethod ? "method" : "function", kind, owner, shape, isTest, ...place }, (own) => {
    const holder = path.length > 0 ? usePath(walk, path) : undefined;
    const className = owner.slice(owner.lastIndexOf(".") + 1);
    // A constructor and a destructor spell their class, and so follow its renames.
    if (isMethod && name.replace("~", "") === className) useType(walk, tree.lastLeaf(nameNode));
    else if (isMember && !isFriend && tree.child(node, "type") === NONE && /^~?\w+$/.test(name)) {
      walk.contracts.mark(own, "resultless");
    }
    if (!isPrototype && shape.head && (holder || !isMethod)) {
      const declared = holder && holder !== UNKNOWN ? step(holder, name) : head(Head.entry + qualify(owner, name));
      // It chooses among overloads as a call with just its own types would.
      const types = shape.overload ? shape.overload.split(",") : [];
      walk.markCall(walk.use(declared, nameNode), { count: shape.head.parameters?.length ?? 0, types, hash: 0 });
      walk.mark(declared, Mark.defines);
    }
    if (isMember) {
      const overrides = has(declarator.callable, "override");
      if (isPure && !name.startsWith("~")) walk.contracts.mark(own, "required");
      if (isPure) walk.contracts.mark(owner, "abstract");
      if (overrides && !name.startsWith("~")) walk.contracts.mark(own, "override");
      // A method of a class with bases overrides their virtual ones whether it says so or not.
      const mayBeVirtual = overrides || has(node, "virtual") || table.types.has(owner);
      if (!mayBeVirtual || name.replace("~", "") === className) walk.contracts.mark(own, "unshared");
    }
    walk.inScope("function", () => {
      const trailing = tree.childOfType(declarator.callable, "trailing_return_type");
      const type = macro ? UNKNOWN : walk.visitField(node, "type");
      if (path.length > 0) enter(walk, owner);
      if (holder) walk.scope.set(THIS, collectionOf(instanceOf(holder)));
      visitLayers(walk, declarator.layers.slice(0, -1));
      walk.visitField(declarator.callable, "parameters");
      const result =
        trailing === NONE
          ? declaredValue(tree, type, declarator.layers.slice(0, -1))
          : instanceOf(walk.visit(tree.first(trailing)));
      walk.addType(own, result, table);
      for (const child of isPrototype ? [] : tree.children(node)) if (child > declarator.callable) walk.visit(child);
    });
    const calls = walk.uses.slice(walk.uses.findLastIndex(({ from }) => from < walk.current.index) + 1);
    walk.current.recursions = calls.flatMap((use) =>
      use.call && use.qualifier === NONE && tree.is(use.node, name) ? use.node : [],
    );
  });
}

/** `operator ==` and `operator==` are one name, and `operator bool() const` has its parameters in it. */
function nameOf(written: string): string {
  return written
    .replace(/(?<=^operator\s+\w[^(]*)\(.*/s, "")
    .replace(/\s+(?=\W)|(?<=\W)\s+/g, "")
    .replace(/\s+|::/g, " ");
}

/** `TEST(a, b)`, if that stands for the head. The mask has cut its name in two, to give it a type. */
function definingMacro({ tree }: Walk, node: Node, { name, callable }: Declarator): string | undefined {
  const type = tree.child(node, "type");
  const isCut = type !== NONE && tree.start(name) === tree.end(type) + 1 && /\w/.test(tree.text.charAt(tree.end(type)));
  return isCut ? tree.text.slice(tree.start(type), tree.end(callable)).replace(/[\s.:]+/g, " ") : undefined;
}

export function parameter(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const { name, layers } = readDeclarator(tree, tree.child(node, "declarator"));
  const typeNode = tree.child(node, "type");
  // In `Lock lock(mutex);`, what looks like a type is an argument.
  if (name === NONE && local(walk, tree.source(typeNode))) return;
  const type = walk.visit(typeNode);
  visitLayers(walk, layers);
  walk.visitField(node, "default_value");
  walk.scope.set(tree.source(name), declaredValue(tree, type, layers));
}
