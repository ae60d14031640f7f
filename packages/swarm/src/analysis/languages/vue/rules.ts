import { EXPORTS, Head, Mark, Step } from "../../model/facts.ts";
import { inlineType } from "../../syntax/compound-terms.ts";
import { head, instanceOf, moduleNamed, qualify, Scope, step, type Term } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { Component } from "../components/component.ts";
import { attributeOf } from "../components/markup.ts";
import { componentRules, type Program } from "../components/program.ts";
import { javascript } from "../javascript/rules.ts";
import { INSTANCE, lazyComponent, readOptions } from "./options.ts";
import { readMacro } from "./props.ts";
import { readVueTemplate } from "./template.ts";

const MAKES_REF = /\b(ref|shallowRef|computed)[<(]/;

/** The component of each walk, for the handlers that meet its macros. */
const components = new WeakMap<Walk, Component>();

export const vueRules = componentRules(readVueTemplate, readComponent, {
  call_expression(walk, node) {
    const component = components.get(walk);
    const declared = component && readMacro(walk, node, component);
    if (declared) return declared;
    const { tree } = walk;
    const callee = tree.source(tree.firstChild(node));
    const argument = tree.first(tree.child(node, "arguments"));
    const type = tree.first(tree.child(node, "type_arguments"));
    if (callee === "toRefs") {
      walk.visitCallee(tree.firstChild(node), walk.callShape(NONE, 1, true));
      useTakenMembers(walk, tree.child(tree.parent(node), "name"), walk.visit(argument));
      return undefined;
    }
    const isRef = /^(ref|shallowRef|computed)$/.test(callee);
    if ((isRef || callee === "reactive") && (type !== NONE || tree.type(argument) === "new_expression")) {
      const given = walk.visitAround(tree.child(node, "arguments"), argument);
      walk.visitCallee(tree.firstChild(node), walk.callShape(NONE, 1, true));
      const value = type === NONE ? given : walk.visitType(type);
      return isRef ? inlineType([["value", value]]) : value;
    }
    const result = javascript.handlers.call_expression?.(walk, node);
    return callee === "defineAsyncComponent" ? lazyComponent(tree, argument) : result;
  },
});

function readComponent(program: Program): void {
  const { walk, template } = program;
  const { tree, outline } = walk;
  const component = new Component(walk);
  components.set(walk, component);
  component.takeAnyAttribute();
  outline.definitions.set(INSTANCE, "type");
  walk.addType(INSTANCE, component.type);

  const registered = new Map<string, Term>();
  const types = new Set<string>();
  for (const script of template.scripts) {
    const source = attributeOf(script.tag, "src")?.value?.text;
    if (source !== undefined) {
      walk.addType(INSTANCE, moduleNamed(source));
      outline.dynamic.add("").add(INSTANCE);
    }
    for (const statement of program.statementsOf(script)) {
      if (!readOptions(walk, statement, component, registered)) walk.visit(statement);
      for (const name of typesDeclaredBy(walk, statement)) types.add(name);
    }
  }
  // A class is the component itself, and has its own members.
  const [exported] = outline.aliases.get(qualify(EXPORTS, "default")) ?? [];
  const isClass = exported && outline.definitions.get(exported.step.slice(Head.entry.length)) === "class";
  if (exported) walk.addType(INSTANCE, exported);
  if (!isClass) component.finish();

  // Without `setup`, the template sees nothing of the script but the instance.
  const hasSetup = template.scripts.some(({ isInstance }) => isInstance);
  const scope = new Scope(hasSetup ? walk.scope : undefined, "function");
  const instance = instanceOf(head(Head.entry + INSTANCE));
  for (const name of program.namesInMarkup()) {
    const bound = scope.holderOf(name)?.hoisted?.get(name);
    // A template takes the value out of a ref.
    const [, value] = (bound?.step === Head.inline && bound.parts?.find(([key]) => key === "value")) || [];
    if (value?.step === Step.instance && tree.mentions(MAKES_REF)) scope.hoist(name, value);
    else if (!bound && !walk.rules.builtins.has(name) && !name.startsWith("$")) scope.hoist(name, step(instance, name));
  }
  const scripts = walk.scope;
  program.readMarkup(scope, (name, inner) => {
    const holder = inner.holderOf(name);
    const isVariable = hasSetup && !types.has(name) && (holder === scope ? scripts.holderOf(name) : holder);
    return isVariable ? inner.find(name) : registered.get(name);
  });
}

/** In `const { size } = toRefs(props)` each key is a member, but its variable holds a ref and not that member. */
function useTakenMembers(walk: Walk, pattern: Node, object: Term): void {
  const { tree } = walk;
  for (const member of tree.type(pattern) === "object_pattern" ? tree.children(pattern) : []) {
    if (tree.isLeaf(member)) walk.mark(walk.useMember(object, NONE, member), Mark.shorthandKey);
    else if (tree.type(member) === "pair_pattern") walk.useMember(object, NONE, tree.firstChild(member));
  }
}

/** A tag never means a type, though it may have the name of one. */
function typesDeclaredBy({ tree }: Walk, statement: Node): string[] {
  const code = tree.source(statement);
  if (/^import\s+type\b/.test(code)) return code.replace(/["'].*/s, "").match(/[\w$]+/g) ?? [];
  const declares =
    tree.type(statement) === "import_statement"
      ? /\btype\s+([\w$]+)/g
      : /^(?:export\s+)?(?:type|interface)\s+([\w$]+)/g;
  return [...code.matchAll(declares)].map(([, name = ""]) => name);
}
