// How a Vue component declares its props: by the macros of `<script setup>`, or by a list or an object.
import { OUTSIDE, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { type Component, keysOf } from "../components/component.ts";
import { unwrap } from "../javascript/declarations.ts";
import { keyName } from "../javascript/keys.ts";
import { nameOf } from "../javascript/places.ts";
import { camelCase } from "../markup-names.ts";

/** Reads a call of `defineProps`, `withDefaults` or `defineModel`. Undefined for any other. */
export function readMacro(walk: Walk, call: Node, component: Component): Term | undefined {
  const { tree } = walk;
  const macro = tree.source(tree.firstChild(call));
  if (!/^(defineProps|withDefaults|defineModel)$/.test(macro)) return undefined;
  const [first = NONE, second = NONE] = tree.children(tree.child(call, "arguments"));
  const types = tree.child(call, "type_arguments");
  walk.visitField(call, "arguments");
  if (macro === "defineModel") {
    const isNamed = tree.type(first) === "string";
    const options = isNamed ? second : first;
    const value = walk.visitType(tree.first(types));
    const name = isNamed ? camelCase(keyName(tree, first)) : "modelValue";
    component.addProp(name, { isRequired: isRequired(tree, options), value, parts: [types, options] });
    return OUTSIDE;
  }
  if (macro === "withDefaults") {
    for (const member of tree.children(second)) component.makeOptional(keyOf(tree, member));
    return component.props;
  }
  if (types !== NONE) component.addPropsOfType(types);
  else addListedProps(walk, first, component);
  for (const { name, fallback } of keysOf(tree, tree.child(tree.parent(call), "name"))) {
    if (fallback !== NONE) component.makeOptional(name);
  }
  return component.props;
}

/** `["size"]`, or `{ size: { type: Number, required: true } }`. */
export function addListedProps(walk: Walk, list: Node, component: Component): void {
  const { tree } = walk;
  const node = unwrap(tree, list);
  let hasOthers = !/^(array|object)$/.test(tree.type(node));
  for (const item of hasOthers ? [] : tree.children(node)) {
    const name = camelCase(tree.type(item) === "string" ? keyName(tree, item) : keyOf(tree, item));
    const options = tree.child(item, "value");
    if (/^[\w$]+$/.test(name)) component.addProp(name, { isRequired: isRequired(tree, options), parts: [options] });
    else hasOthers = true;
  }
  if (hasOthers && list !== NONE) walk.addType(component.name, UNKNOWN, walk.outline);
}

/** The name of a member of an object. */
export function keyOf(tree: SyntaxTree, member: Node): string {
  return tree.type(member) === "shorthand_property_identifier" ? tree.source(member) : nameOf(tree, member);
}

/** The member of an object that has this name. */
export function memberOf(tree: SyntaxTree, object: Node, name: string): Node {
  const members = tree.type(object) === "object" ? tree.children(object) : [];
  return members.find((member) => keyOf(tree, member) === name) ?? NONE;
}

function isRequired(tree: SyntaxTree, options: Node): boolean {
  const required = tree.child(memberOf(tree, options, "required"), "value");
  return tree.type(unwrap(tree, required)) === "true" && memberOf(tree, options, "default") === NONE;
}
