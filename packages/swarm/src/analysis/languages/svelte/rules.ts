import { EXPORTS } from "../../model/facts.ts";
import { type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { Component, keysOf } from "../components/component.ts";
import { componentRules, type Program, useAs } from "../components/program.ts";
import { unwrap } from "../javascript/declarations.ts";
import { bindPattern } from "../javascript/functions.ts";
import { commentOn } from "../javascript/jsdoc.ts";
import { keyName } from "../javascript/keys.ts";
import { isTypeScript } from "../javascript/literals.ts";
import { javascript } from "../javascript/rules.ts";
import { readValue } from "../javascript/values.ts";
import { readSvelteTemplate } from "./template.ts";

const RUNE = /^\$(state|derived|effect|props|bindable|inspect|host|\$\w+)$/;
/** The runes that give back, in effect, what they are given. */
const HOLDS_VALUE = /^\$(state(\.raw)?|derived|bindable)$/;

export const svelteRules = componentRules(readSvelteTemplate, readComponent, {
  // `$user` reads the store `user`.
  identifier(walk, node) {
    const name = walk.tree.source(node);
    if (!/^\$./.test(name) || walk.scope.holderOf(name)) return javascript.handlers.identifier?.(walk, node);
    if (!RUNE.test(name)) useAs(walk, walk.scope.find(name.slice(1)), node, name.slice(1));
    return undefined;
  },
  call_expression(walk, node) {
    const { tree } = walk;
    if (!HOLDS_VALUE.test(tree.source(tree.firstChild(node)))) return javascript.handlers.call_expression?.(walk, node);
    const type = tree.first(tree.child(node, "type_arguments"));
    const value = readValue(walk, tree.first(tree.child(node, "arguments")));
    return type === NONE ? value : walk.visitType(type);
  },
});

function readComponent(program: Program): void {
  const { walk, template } = program;
  const { tree } = walk;
  const component = new Component(walk);
  if (/\$\$(restP|p)rops\b/.test(tree.text)) component.takeAnyAttribute();
  for (const script of template.scripts.toSorted((a, b) => Number(a.isInstance) - Number(b.isInstance))) {
    const statements = program.statementsOf(script);
    const exported = new Set(walk.outline.aliases.keys());
    for (const statement of statements) {
      if (!script.isInstance || !readRune(walk, statement, component)) walk.visit(statement);
    }
    if (!script.isInstance) continue;
    for (const statement of statements) {
      declareReactive(walk, statement);
      if (tree.type(statement) === "export_statement") addExportedProps(walk, statement, component);
    }
    // What an instance exports belongs to it, and cannot be imported. Its types can.
    for (const [name, [value]] of walk.outline.aliases) {
      const isType = walk.outline.definitions.get(value?.step.slice(1) ?? "") === "type";
      if (name.startsWith(`${EXPORTS}.`) && !exported.has(name) && !isType) walk.outline.aliases.delete(name);
    }
  }
  component.finish();
  program.readMarkup(walk.scope);
}

/** Reads a statement if it is `let { … }: Props = $props()`. */
function readRune(walk: Walk, statement: Node, component: Component): boolean {
  const { tree } = walk;
  const [declarator = NONE, other] = tree.type(statement) === "lexical_declaration" ? tree.children(statement) : [];
  const call = tree.child(declarator, "value");
  if (other || tree.type(call) !== "call_expression" || !tree.is(tree.firstChild(call), "$props")) return false;
  const pattern = tree.firstChild(declarator);
  const type = Math.max(tree.child(declarator, "type"), tree.child(call, "type_arguments"));
  if (type !== NONE) component.addPropsOfType(type);
  else if (tree.type(pattern) !== "object_pattern" || tree.childOfType(pattern, "rest_pattern") !== NONE) {
    component.takeAnyAttribute();
  }
  for (const { name, fallback } of keysOf(tree, pattern)) {
    if (type === NONE) component.addProp(name, { parts: [fallback] });
    else if (fallback !== NONE && !tree.is(fallback, "$bindable()")) component.makeOptional(name);
  }
  for (const [name] of bindPattern(walk, pattern, component.props)) {
    declareVariable(walk, "", name, ...(type === NONE ? [NONE] : []));
  }
  return true;
}

/** `export let size`, and `export { name as class }`. Whatever else an instance exports can only be bound to. */
function addExportedProps(walk: Walk, statement: Node, component: Component): void {
  const { tree } = walk;
  const declaration = tree.child(statement, "declaration");
  const termOf = (name: string): Term => walk.scope.hoisted?.get(name) ?? UNKNOWN;
  for (const item of tree.children(tree.childOfType(statement, "export_clause"))) {
    component.addProp(keyName(tree, tree.lastLeaf(item)), { parts: [tree.first(item)] });
  }
  if (tree.type(declaration) === "function_declaration")
    component.addProp(tree.source(tree.child(declaration, "name")));
  for (const declarator of /^(lexical|variable)_declaration$/.test(tree.type(declaration))
    ? tree.children(declaration)
    : []) {
    const [type, value] = [tree.child(declarator, "type"), tree.child(declarator, "value")];
    const name = tree.source(tree.firstChild(declarator));
    const mayBeLeftOut = /\bundefined\b/.test(tree.source(type) + commentOn(walk, statement));
    const isRequired = value === NONE && !mayBeLeftOut && !walk.outline.definitions.has("$$Props");
    // Svelte only warns of a missing prop, and untyped code often leaves one out on purpose.
    if (isRequired && !isTypeScript(walk) && !commentOn(walk, statement).includes("@type"))
      component.doubtRequiredProps();
    if (/^[\w$]+$/.test(name)) component.addProp(name, { isRequired, value: termOf(name), parts: [type, value] });
  }
}

/** `$: total = a + b` declares `total`, unless something else does. */
function declareReactive(walk: Walk, statement: Node): void {
  const { tree } = walk;
  if (tree.type(statement) !== "labeled_statement" || !tree.is(tree.firstChild(statement), "$")) return;
  const assignment = unwrap(tree, tree.first(tree.child(statement, "body")));
  if (tree.type(assignment) !== "assignment_expression") return;
  const left = tree.firstChild(assignment);
  const targets = /^(identifier|\w+_pattern)$/.test(tree.type(left)) ? tree.skip(left) - left : 0;
  for (let node = left; node < left + targets; node++) {
    const name = tree.source(node);
    if (!/^(identifier|shorthand_property_identifier_pattern)$/.test(tree.type(node))) continue;
    if (name.startsWith("$") || walk.scope.holderOf(name)) continue;
    walk.scope.hoist(name, UNKNOWN);
    declareVariable(walk, "", name, tree.child(assignment, "right"));
  }
}
