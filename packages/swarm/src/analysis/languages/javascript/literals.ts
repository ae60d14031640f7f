// Object literals whose type is declared, and what such a type asks of them.
import { ALL_BASES, type RecordShape } from "../../model/facts.ts";
import type { Parameter } from "../../model/signatures.ts";
import { parameterOf } from "../../syntax/compound-terms.ts";
import { elementOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { useKey, useLiteral } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { keyName } from "./keys.ts";

/** A type that is read as its argument, though a literal of it needs fewer fields. */
const LOOSENS = /\b(Partial|Omit|Pick)</;
/** A type that is read as a collection, though its literal is an object. */
const KEYED = /\bRecord</;
/** Other types may add to an interface, so we never refuse a key that it has not had. */
const ANY_OTHER_KEY: Parameter = { name: "", by: "keywords" };

/** `body` is an interface's list of members, or the value of an alias. */
export function recordOf(tree: SyntaxTree, declaration: Node, body: Node): RecordShape | undefined {
  const parts = [body];
  for (const part of parts) if (tree.type(part) === "intersection_type") parts.push(...tree.children(part));
  const lists = parts.filter((part) => /^(object_type|interface_body)$/.test(tree.type(part)));
  if (lists.length === 0) return undefined;
  const bases = [
    ...tree.children(tree.childOfType(declaration, "extends_type_clause")),
    ...parts.filter((part) => !lists.includes(part) && tree.type(part) !== "intersection_type"),
  ];
  const fields = lists
    .flatMap((list) => tree.children(list))
    .flatMap((member): Parameter | [] => {
      const name = keyName(tree, tree.child(member, "name"));
      // Every object has `toString` and the like.
      if (!/^[\w$-]+$/.test(name) || name in Object.prototype) return [];
      return { name, by: "keyword", optional: tree.hasToken(member, "?") || undefined };
    });
  return withBases(tree, fields, bases);
}

/** A base that is not seen can only ask for more, so what the others ask for still holds. */
export function withBases(tree: SyntaxTree, fields: Parameter[], bases: Node[]): RecordShape {
  const plainBases = bases.some((base) => LOOSENS.test(tree.source(base))) ? ALL_BASES : bases.length;
  return { fields: [...fields, ANY_OTHER_KEY], ...(plainBases !== 0 && { plainBases }) };
}

export function isTypeScript({ extension }: Walk): boolean {
  return /^[cm]?tsx?$/.test(extension);
}

/** A parameter's type may be a `Partial` one, which cannot be told from here. So only the keys are used. */
export function useArguments(walk: Walk, list: Node, callee: Term): void {
  for (const [index, argument] of isTypeScript(walk) ? walk.tree.children(list).entries() : []) {
    if (walk.tree.type(argument) === "spread_element") return;
    if (walk.tree.type(argument) === "object") useTypedLiteral(walk, argument, parameterOf(callee, index), NONE);
  }
}

/**
 * Uses the fields that a literal names, and those of the literals inside it. `annotation` is its type as written, or
 * NONE where the literal may leave fields out.
 */
export function useTypedLiteral(walk: Walk, value: Node, type: Term, annotation: Node): undefined {
  const { tree } = walk;
  const kind = tree.type(value);
  if (type === UNKNOWN) return;
  if (kind === "parenthesized_expression") return useTypedLiteral(walk, tree.first(value), type, annotation);
  const inside = (node: Node, term: Term, written: Node) =>
    walk.run(() => useTypedLiteral(walk, node, term, written), node);
  if (kind === "array") for (const item of tree.children(value)) inside(item, elementOf(type), annotation);
  if (kind !== "object") return;

  const isKeyed = KEYED.test(tree.source(annotation));
  const keywords: string[] = [];
  let hasMore = false;
  for (const member of tree.children(value)) {
    const isShorthand = tree.type(member) === "shorthand_property_identifier";
    const key = isShorthand ? member : tree.child(member, tree.type(member) === "pair" ? "key" : "name");
    const name = keyName(tree, key);
    if (isKeyed) inside(tree.child(member, "value"), elementOf(type), NONE);
    else if (!/^[\w$-]+$/.test(name)) hasMore = true;
    else {
      keywords.push(name);
      // A quoted key is not where a new name can be written as it is.
      const field = tree.type(key) === "string" ? UNKNOWN : useKey(walk, type, key, { isShorthand });
      inside(tree.child(member, "value"), field, NONE);
    }
  }
  if (annotation === NONE || hasMore || isKeyed || LOOSENS.test(tree.source(annotation))) return;
  useLiteral(walk, type, tree.firstChild(value), {
    count: 0,
    keywords: keywords.length > 0 ? keywords : undefined,
  });
}
