// What a name means: a local variable, or else whatever the resolver finds from the class or namespace around it.
import { Head } from "../../model/facts.ts";
import { head, OUTSIDE, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

// Keys that no source can spell, under which a scope keeps more than its variables.
const HOME = "(home)";
export const THIS = "(this)";
export const typeKey = (name: string): string => `(type ${name})`;

export function local(walk: Walk, key: string): Term | undefined {
  return walk.scope.holderOf(key)?.latest?.get(key);
}

/** From here on, names are looked for in this class or namespace first. */
export function enter(walk: Walk, qualifiedName: string): void {
  walk.scope.set(HOME, head(Head.scope + qualifiedName));
}

export function nonLocal(walk: Walk, name: string): Term {
  return name === "std" ? OUTSIDE : step(local(walk, HOME) ?? head(Head.scope), name);
}

export function useValue(walk: Walk, node: Node): Term {
  const name = walk.tree.source(node);
  return local(walk, name) ?? local(walk, typeKey(name)) ?? walk.use(nonLocal(walk, name), node);
}

/** A variable hides no type, as `struct list *list` shows. */
export function useType(walk: Walk, node: Node, prefix = ""): Term {
  const name = walk.tree.source(node);
  return local(walk, typeKey(name)) ?? walk.use(nonLocal(walk, prefix + name), node, "type");
}

/** The names of `a::b<T>::c`. One that starts at `::` starts with NONE. */
export function pathOf({ tree }: Walk, node: Node): Node[] {
  const path: Node[] = [];
  let rest = node;
  for (; tree.type(rest) === "qualified_identifier"; rest = tree.child(rest, "name"))
    path.push(tree.child(rest, "scope"));
  return [...path, rest];
}

/** `b` of `b<T>`. */
export function withoutArguments({ tree }: Walk, node: Node): Node {
  return tree.type(node).startsWith("template_") ? tree.child(node, "name") : node;
}

export function usePath(walk: Walk, path: Node[]): Term {
  const { tree } = walk;
  let term: Term | undefined;
  for (const part of path) if (tree.type(part).startsWith("template_")) walk.visitField(part, "arguments");
  for (const [at, part] of path.entries()) {
    const name = withoutArguments(walk, part);
    const isType = at < path.length - 1 || /^(?:type|namespace)_identifier$/.test(tree.type(name));
    if (part === NONE) term = head(Head.scope);
    else if (!tree.isLeaf(name)) term = UNKNOWN;
    else if (term)
      term = walk.useMember(term, withoutArguments(walk, path[at - 1] ?? NONE), name, isType ? "type" : undefined);
    else term = isType ? useType(walk, name) : useValue(walk, name);
    // A specialisation may have other members than its template.
    if (name !== part && at < path.length - 1 && term !== OUTSIDE) return UNKNOWN;
  }
  return term ?? UNKNOWN;
}
