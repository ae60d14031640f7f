// The Options API: one object, whose parts become the members of `this`.
import { Head } from "../../model/facts.ts";
import { head, instanceOf, qualify, resultOf, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import type { Component } from "../components/component.ts";
import { namedValue, unwrap } from "../javascript/declarations.ts";
import { BOUND_THIS, CLASS, isFunction } from "../javascript/functions.ts";
import { requiredModule } from "../javascript/modules.ts";
import { placeOf } from "../javascript/places.ts";
import { pascalCase } from "../markup-names.ts";
import { addListedProps, keyOf, memberOf } from "./props.ts";

/** The type whose members a template names bare, and the options as `this.name`. */
export const INSTANCE = "this";
const OPTIONS = "default";
const DEFINER = /^(define\w*Component|\w+\.extend)$/;

/** Reads a statement if it exports the options. `registered` gets the components that they give the template. */
export function readOptions(walk: Walk, statement: Node, component: Component, registered: Map<string, Term>): boolean {
  const { tree } = walk;
  const exported = tree.type(statement) === "export_statement" ? unwrap(tree, tree.child(statement, "value")) : NONE;
  const isWrapped = tree.type(exported) === "call_expression" && DEFINER.test(tree.source(tree.firstChild(exported)));
  const options = isWrapped ? tree.first(tree.child(exported, "arguments")) : exported;
  if (tree.type(options) !== "object") return false;
  if (isWrapped) walk.visitCallee(tree.firstChild(exported), walk.callShape(NONE, 1, true));
  const option = (name: string) => tree.child(memberOf(tree, options, name), "value");

  const firstDraft = walk.drafts.length;
  walk.inScope("block", () => {
    walk.scope.set(BOUND_THIS, instanceOf(head(Head.entry + INSTANCE)));
    // To assign to `this.name` declares nothing here.
    walk.scope.set(CLASS, UNKNOWN);
    namedValue(walk, options, { ...placeOf(tree, statement), name: OPTIONS, nameNode: NONE });
  });
  for (const { qualifiedName, shape } of walk.drafts.slice(firstDraft)) {
    if (!shape || !/^default\.computed\.[^.]+$/.test(qualifiedName)) continue;
    walk.outline.definitions.set(qualifiedName, "property");
    shape.manner = "get";
  }

  addListedProps(walk, option("props"), component);
  // Vue 2 lets a component choose the prop that `v-model` gives.
  const modelProp = tree.child(memberOf(tree, option("model"), "prop"), "value");
  if (modelProp !== NONE) component.makeOptional(tree.source(modelProp).slice(1, -1));
  for (const part of ["methods", "computed"]) addMembers(walk, part, option(part));
  for (const part of ["data", "setup"]) addReturned(walk, part, memberOf(tree, options, part));
  addMixins(walk, options, [option("extends"), ...tree.children(option("mixins"))]);
  for (const member of tree.children(option("components"))) {
    const value = tree.isLeaf(member) ? member : tree.child(member, "value");
    const term = tree.isLeaf(value) ? walk.scope.findHoisted(tree.source(value)) : lazyComponent(tree, value);
    if (keyOf(tree, member)) registered.set(pascalCase(keyOf(tree, member)), term);
  }
  return true;
}

/** What `() => import("./Chart.vue")` loads, also inside a call or an object. */
export function lazyComponent(tree: SyntaxTree, loader: Node): Term {
  if (tree.source(loader).includes(".then")) return UNKNOWN;
  for (let node = loader; node >= 0 && node < tree.skip(loader); node++) {
    const module = tree.type(node) === "call_expression" ? requiredModule(tree, node) : undefined;
    if (module) return step(module, "default");
  }
  return UNKNOWN;
}

function addMembers(walk: Walk, part: string, object: Node): void {
  const { tree } = walk;
  if (object === NONE) return;
  for (const member of tree.type(object) === "object" ? tree.children(object) : [NONE]) {
    const name = keyOf(tree, member);
    const qualifiedName = `${OPTIONS}.${part}.${name}`;
    if (!/^[\w$]+$/.test(name)) walk.outline.dynamic.add(INSTANCE);
    else {
      walk.alias(qualify(INSTANCE, name), head(Head.entry + qualifiedName));
      if (walk.variables.has(qualifiedName)) declareVariable(walk, INSTANCE, name, tree.child(member, "value"));
    }
  }
}

/** The keys of the object that `data` or `setup` returns. */
function addReturned(walk: Walk, part: string, member: Node): void {
  const { tree } = walk;
  if (member === NONE) return;
  const value = tree.child(member, "value");
  const body = tree.child(isFunction(tree, value) ? value : member, "body");
  const result = tree.type(body) === "statement_block" ? tree.first(tree.childOfType(body, "return_statement")) : body;
  const object = unwrap(tree, result);
  const returned = resultOf(head(`${Head.entry}${OPTIONS}.${part}`));
  for (const field of tree.type(object) === "object" ? tree.children(object) : [NONE]) {
    const name = keyOf(tree, field);
    if (!/^[\w$]+$/.test(name)) walk.outline.dynamic.add(INSTANCE);
    else {
      walk.alias(qualify(INSTANCE, name), step(returned, name));
      declareVariable(walk, INSTANCE, name, tree.child(field, "value"));
    }
  }
}

/** Of what others add to the instance only a mixin's methods are followed. */
function addMixins(walk: Walk, options: Node, mixins: Node[]): void {
  const { tree } = walk;
  const addsMore = (member: Node) =>
    tree.type(member) === "spread_element" || /^(mixins|extends|inject)$/.test(keyOf(tree, member));
  if (tree.children(options).some(addsMore)) walk.outline.dynamic.add(INSTANCE);
  for (const mixin of mixins) {
    if (tree.type(mixin) === "identifier")
      walk.addType(INSTANCE, step(walk.scope.findHoisted(tree.source(mixin)), "methods"));
  }
}
