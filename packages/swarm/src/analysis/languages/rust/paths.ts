import type { EdgeKind } from "../../model/facts.ts";
import { firstOf } from "../../syntax/compound-terms.ts";
import {
  definitionNamed,
  elementOf,
  instanceOf,
  moduleNamed,
  OUTSIDE,
  resultOf,
  step,
  type Term,
  UNKNOWN,
} from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { methodResult } from "./containers.ts";
import { fieldOf, holderOf, payloadKey, useField, useNamed, useTuple } from "./fields.ts";

/** Reads `a::b::C`. Modules on the way are not uses, since a function may have the name of one. */
export function readPath(walk: Walk, node: Node, kind: EdgeKind | undefined, base?: Term): Term {
  const { tree } = walk;
  const names: Node[] = [];
  let start = node;
  while (tree.type(start).startsWith("scoped_")) {
    names.unshift(tree.child(start, "name"));
    start = tree.child(start, "path");
  }
  let term = base;
  if (tree.isLeaf(start) && start !== NONE) names.unshift(start);
  else if (tree.type(start) === "bracketed_type") {
    // `<T as Trait>::name` is the trait's.
    const inner = tree.first(start);
    term = walk.visitAround(inner, tree.child(inner, "alias"));
  } else if (start !== NONE) term = walk.visit(start);

  for (const [index, name] of names.entries()) {
    const text = tree.source(name);
    term = term ? stepInPath(term, text) : startOfPath(walk, text);
    const qualifier = kind === "import" ? NONE : (names[index - 1] ?? NONE);
    if (index === names.length - 1) walk.use(term, kind ? name : NONE, kind, qualifier);
    else if (kind !== "import" && /^[A-Z]/.test(text)) walk.use(term, name, "type");
  }
  return term ?? UNKNOWN;
}

function startOfPath(walk: Walk, name: string): Term {
  if (name === "crate") return moduleNamed(name);
  const module = definitionNamed(walk.scope.nearest("module").owner);
  if (name === "self" || name === "super") return stepInPath(module, name);
  return walk.scope.findHoisted(name);
}

function stepInPath(base: Term, name: string): Term {
  if (name === "self") return base;
  if (name !== "super") return step(base, name);
  // Only a file's top level has its parent in another file.
  const owner = base.length === 1 && base.step.startsWith("@") ? base.step.slice(1) : "";
  return owner ? definitionNamed(owner.slice(0, Math.max(0, owner.lastIndexOf(".")))) : step(base, name);
}

/** Binds the variables of a pattern or a parameter, and uses the types that it names. */
export function bindPattern(walk: Walk, pattern: Node, value: Term): void {
  const { tree } = walk;
  const pending: [Node, Term][] = [[pattern, value]];
  for (const [node, term] of pending) {
    const type = tree.type(node);
    const named = tree.child(node, "type");
    if (type === "identifier" && !/^[A-Z]/.test(tree.source(node))) walk.scope.set(tree.source(node), term);
    else if (type === "parameter") pending.push([tree.child(node, "pattern"), walk.visitType(named)]);
    else if (type === "struct_pattern") {
      const holder = holderOf(tree, named, walk.visitAs("type", named));
      const fields = tree.children(node).filter((child) => tree.type(child) === "field_pattern");
      for (const field of fields) {
        const [key, inner] = [tree.child(field, "name"), tree.child(field, "pattern")];
        const held = useField(walk, holder, key, inner === NONE);
        if (inner === NONE) walk.scope.set(tree.source(key), held);
        else pending.push([inner, held]);
      }
      const keys = fields.map((field) => tree.child(field, "name"));
      useNamed(walk, holder, keys, tree.childOfType(node, "remaining_field_pattern") !== NONE);
    } else if (type.endsWith("_pattern")) {
      const holder = walk.visit(named);
      if (type === "tuple_struct_pattern") useTuple(walk, named, holder, node);
      const isSame = /^(ref|mut|reference)_/.test(type) || /^(Some|Ok)$/.test(tree.source(named));
      const inner = isSame ? term : type === "slice_pattern" ? elementOf(term) : UNKNOWN;
      const isPositional = !isSame && type.startsWith("tuple_");
      for (const child of tree.children(node).filter((each) => each !== named)) {
        pending.push([child, isPositional ? partOf(tree, child, term, holder) : inner]);
      }
    } else walk.visit(node);
  }
}

/** What one part of `(a, b)`, `Struct(a, b)` or `Enum::Variant(a, b)` matches. `named` is the struct or the variant. */
function partOf(tree: SyntaxTree, part: Node, whole: Term, named: Term): Term {
  const pattern = tree.parent(part);
  let index = 0;
  for (let at = tree.firstChild(pattern); at < part; at = tree.skip(at)) {
    if (tree.is(at, "..")) return UNKNOWN;
    if (tree.is(at, ",")) index++;
  }
  if (tree.type(pattern) === "tuple_pattern") return fieldOf(whole, String(index));
  const payload = fieldOf(named.base ? instanceOf(named.base) : whole, payloadKey(named.step, index));
  return firstOf([payload, fieldOf(instanceOf(named), String(index))]);
}

/**
 * A macro's arguments are not parsed, and most calls in tests stand inside `assert!`. This reads their tokens for
 * paths, fields and calls.
 */
export function readMacro(walk: Walk, list: Node): undefined {
  const { tree } = walk;
  let term: Term | undefined;
  let qualifier = NONE;
  for (let node = list + 1; node < tree.skip(list); node = tree.skip(node)) {
    const type = tree.type(node);
    if (type === "token_tree") walk.run(readMacro, node);
    if (!/^(identifier|self|super|crate)$/.test(type)) {
      if (type !== "token_tree" && !/^(\.|::|\?)$/.test(tree.source(node))) term = undefined;
      else if (tree.text[tree.start(node)] === "[") term &&= elementOf(term);
      continue;
    }

    const name = tree.source(node);
    const next = tree.next(node);
    const isCall = tree.type(next) === "token_tree" && tree.text[tree.start(next)] === "(";
    const isModule = tree.is(next, "::") && !/^[A-Z]/.test(name);
    const receiver = tree.is(node - 1, ".") ? (term ?? UNKNOWN) : undefined;
    const isInPath = tree.is(node - 1, "::");
    if (receiver) term = isCall ? step(receiver, name) : fieldOf(receiver, name);
    else if (isInPath) term = stepInPath(term ?? OUTSIDE, name);
    else term = tree.is(next, "::") ? startOfPath(walk, name) : walk.scope.find(name);

    // A bare word in lower case may be anything that the macro makes of it.
    const isField = receiver !== undefined && !tree.is(next, "::") && !tree.is(next, "!") && name !== "await";
    if (isCall || isField || (!receiver && !isModule && (isInPath || /^[A-Z]/.test(name)) && !tree.is(next, "!"))) {
      walk.use(term, node, "use", (receiver || isInPath) && qualifier === node - 2 ? qualifier : NONE);
    }
    qualifier = node;
    if (!isCall) continue;
    walk.markCall(term, macroCallShape(walk, next));
    term = receiver ? methodResult(receiver, term) : resultOf(term);
  }
}

function macroCallShape(walk: Walk, list: Node) {
  const tokens = tokensOf(walk.tree, list).slice(1, -1);
  // A closure's or a generic's commas do not part arguments.
  if (tokens.some((token) => token === "|" || token === "<")) return walk.callShape(list, 0, true);
  const commas = tokens.slice(0, -1).filter((token) => token === ",").length;
  return walk.callShape(list, tokens.length === 0 ? 0 : commas + 1, false);
}

function tokensOf(tree: SyntaxTree, list: Node): string[] {
  const tokens: string[] = [];
  for (let node = list + 1; node < tree.skip(list); node = tree.skip(node)) {
    if (!tree.isComment(node)) tokens.push(tree.type(node) === "" ? tree.source(node) : "");
  }
  return tokens;
}
