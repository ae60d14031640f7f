import { ALL_BASES, Mark } from "../../model/facts.ts";
import type { Parameter } from "../../model/signatures.ts";
import { definitionNamed, instanceOf, qualify, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable, useLiteral } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { attributesOf, isRewritten } from "./attributes.ts";

/** A field may have the name of a method, so its own is kept behind a dot. */
export function fieldOf(base: Term, name: string): Term {
  return step(base, `.${name}`);
}

/** The key of a tuple variant's field among the fields of its enum. */
export const payloadKey = (variant: string, index: number): string => `${variant}/${index}`;

/** Reads the fields of a struct, a union or a variant. */
export function readFields(walk: Walk, node: Node, own: string): void {
  const { tree } = walk;
  const body = tree.child(node, "body");
  const isTuple = tree.type(body) === "ordered_field_declaration_list";
  const members = tree
    .children(body, isTuple ? "type" : undefined)
    .filter((each) => tree.type(each) !== "attribute_item");
  const fields = members.map((member, index): Parameter => {
    const type = isTuple ? member : tree.child(member, "type");
    const name = isTuple ? String(index) : tree.source(tree.child(member, "name"));
    const isPayload = isTuple && tree.type(node) === "enum_variant";
    const key = isPayload ? payloadKey(tree.source(tree.child(node, "name")), index) : name;
    walk.alias(qualify(isPayload ? walk.owner : own, fieldOf(UNKNOWN, key).step), walk.visitType(type));
    if (isTuple) return { name };
    declareVariable(walk, `${own}.`, name, type);
    return { name, by: "keyword", optional: /\bcfg\b/.test(attributesOf(tree, member)) || undefined };
  });
  const isUnsure =
    tree.type(node) === "union_item" || isRewritten(tree, node) || (isTuple && /#\[cfg/.test(tree.source(body)));
  walk.table.records.set(own, isUnsure ? {} : { fields, plainBases: ALL_BASES });
}

export function readVariants(walk: Walk, body: Node, own: string): void {
  const { tree } = walk;
  walk.table.records.set(own, {});
  for (const variant of tree.children(body).filter((each) => tree.type(each) === "enum_variant")) {
    const name = tree.source(tree.child(variant, "name"));
    walk.alias(qualify(own, name), instanceOf(definitionNamed(own)));
    declareVariable(walk, own, name, tree.child(variant, "body"), tree.child(variant, "value"));
    walk.visitField(variant, "value");
    if (tree.child(variant, "body") !== NONE) readFields(walk, variant, qualify(own, name));
  }
}

/** A struct, or an enum with the name of one of its variants. */
export interface Holder {
  instance: Term;
  variant: string;
  /** The name that a literal of it is reported at. */
  node: Node;
}

/** `term` is what the path at `node` stands for. */
export function holderOf(tree: SyntaxTree, node: Node, term: Term): Holder {
  const variant = /(?:^|::)[A-Z]\w*::([A-Z]\w*)$/.exec(tree.source(node))?.[1];
  const name = tree.lastLeaf(tree.type(node).startsWith("generic") ? tree.firstChild(node) : node);
  return { instance: instanceOf(variant && term.base ? term.base : term), variant: variant ?? "", node: name };
}

/** Uses a field that a literal or a pattern names, and returns its value. */
export function useField(walk: Walk, { instance, variant }: Holder, key: Node, isShorthand: boolean): Term {
  const name = `${variant && `${variant}.`}.${walk.tree.source(key)}`;
  return walk.mark(walk.use(step(instance, name), key, "use"), isShorthand ? Mark.shorthandKey : 0);
}

/** Uses the fields as a whole, in a literal or a pattern that names `keys`. */
export function useNamed(walk: Walk, holder: Holder, keys: Node[], hasRest: boolean): void {
  const { tree } = walk;
  const keywords = keys.map((key) => tree.source(key));
  if (keywords.some((keyword) => !/^[\p{L}_]/u.test(keyword))) return;
  const given = { count: 0, keywords: keywords.length > 0 ? keywords : undefined, spread: hasRest || undefined };
  useLiteral(walk, holder.instance, holder.node, given, holder.variant);
}

/** Uses the fields as a whole, in `Name(a, b)`. The items are the children of `list` that follow its bracket. */
export function useTuple(walk: Walk, path: Node, term: Term, list: Node): void {
  const { tree } = walk;
  const { instance, node, variant } = holderOf(tree, path, term);
  if (!/^[A-Z]/.test(tree.source(node)) || /#\[cfg/.test(tree.source(list))) return;
  const parts: Node[] = [];
  for (let at = tree.firstChild(list); at !== NONE; at = tree.next(at)) {
    if (at !== path && !tree.isComment(at) && !["(", ",", ")"].some((token) => tree.is(at, token))) parts.push(at);
  }
  const count = parts.filter((part) => !tree.is(part, "..") || tree.type(list) === "arguments").length;
  useLiteral(walk, instance, node, { count, spread: count < parts.length || undefined }, variant);
}

export function structExpression(walk: Walk, node: Node): Term {
  const { tree } = walk;
  const holder = holderOf(tree, tree.firstChild(node), walk.visit(tree.firstChild(node)));
  const items = tree.children(tree.child(node, "body"));
  const keys: Node[] = [];
  for (const item of items) {
    const isShorthand = tree.type(item) === "shorthand_field_initializer";
    const key = isShorthand ? tree.lastLeaf(item) : tree.child(item, "field");
    if (key !== NONE) {
      keys.push(key);
      useField(walk, holder, key, isShorthand);
    }
    walk.visit(item);
  }
  useNamed(
    walk,
    holder,
    keys,
    items.some((item) => tree.type(item) === "base_field_initializer"),
  );
  return holder.instance;
}
