// What a bare name means. Java keeps types, variables and methods apart, so one word can be all three.
import { Step } from "../../model/facts.ts";
import { definitionNamed, head, OUTSIDE, step, type Term } from "../../syntax/scope.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Draft, Walk } from "../../syntax/walk.ts";

/** What an expression stands for, and its declared type as `typeLabel` spells it, or `""`. */
export interface Typed {
  term: Term;
  type: string;
}

/** Stands in a scope for a field, which is looked up among the members like one that is inherited. */
const FIELD = head("field");

/** A field's name starts with a dot, so that a method may share it. A constant's does not, as it may be a type's. */
export function fieldKey(name: string): string {
  return /^\p{Lu}/u.test(name) ? name : `.${name}`;
}

export function enclosingType({ current }: Walk): Draft | undefined {
  let draft: Draft | undefined = current;
  while (draft && !["class", "interface", "enum"].includes(draft.type)) draft = draft.parent;
  return draft;
}

/** A member of a class around this place, or else something that the file imports or shares a package with. */
export function bareName(walk: Walk, key: string, inside = enclosingType(walk)): Term {
  return step(inside ? step(definitionNamed(inside.qualifiedName), Step.enclosing) : definitionNamed(""), key);
}

export function declareLocal({ scope }: Walk, name: string, { term, type }: Typed): void {
  scope.set(name, term);
  scope.set(`typeof ${name}`, head(type));
}

export function declareField(walk: Walk, name: string, type: string): void {
  declareLocal(walk, name, { term: FIELD, type });
}

export function isField(walk: Walk, name: string): boolean {
  return lookUp(walk, name) === FIELD;
}

export function isDeclared(walk: Walk, name: string): boolean {
  return lookUp(walk, name) !== undefined;
}

/** The declared type of a variable, or of a field of this file. */
export function typeOfVariable(walk: Walk, name: string): string {
  return lookUp(walk, `typeof ${name}`)?.step ?? "";
}

/** Declares a type variable, or a class inside a method. */
export function declareLocalType({ scope }: Walk, name: string, term: Term): void {
  scope.set(`type ${name}`, term);
}

export function localType(walk: Walk, name: string): Term | undefined {
  return lookUp(walk, `type ${name}`);
}

export function useVariable(walk: Walk, node: Node): Term {
  const name = walk.tree.source(node);
  const local = lookUp(walk, name);
  if (local && local !== FIELD) return local;
  return !local && /^\p{Lu}/u.test(name) ? useType(walk, node) : walk.use(bareName(walk, fieldKey(name)), node);
}

export function useType(walk: Walk, node: Node): Term {
  const name = walk.tree.source(node);
  const local = localType(walk, name);
  if (local) return local.base && local.step !== Step.bounded ? walk.use({ ...local }, node) : local;
  if (walk.rules.builtins.has(name) && !walk.outline.aliases.has(name) && !declares(walk, name)) return OUTSIDE;
  // A class that is renamed is renamed throughout its own code, and is still known by the rest.
  if (walk.drafts[0]?.children.some((top) => top.name === name && top.type !== "import")) {
    walk.current.recursions.push(node);
  }
  return walk.use(bareName(walk, name), node);
}

function declares({ tree: { text } }: Walk, name: string): boolean {
  return text.includes(`class ${name} `) || text.includes(`interface ${name} `);
}

export function lookUp({ scope }: Walk, key: string): Term | undefined {
  return scope.holderOf(key)?.latest?.get(key);
}
