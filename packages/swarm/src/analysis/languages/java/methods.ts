// Methods and constructors.
import { collectionOf, OUTSIDE, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { callConstructor } from "./calls.ts";
import { OBJECT_OVERRIDES } from "./jdk.ts";
import { annotationsOf, hasModifier, placeOf } from "./modifiers.ts";
import { declareLocal, lookUp } from "./names.ts";
import { declareTypeParameters, inArrays, parametersOf, readMemberType, shapeOf } from "./types.ts";

const TEST = /^(Test|ParameterizedTest|RepeatedTest|TestFactory)$/;

export function declareMethod(walk: Walk, node: Node): undefined {
  const { tree, table, contracts, owner } = walk;
  const place = placeOf(tree, node);
  const isCompact = tree.type(node) === "compact_constructor_declaration";
  const isConstructor = tree.type(node).endsWith("constructor_declaration");
  const list = tree.child(isCompact ? tree.parent(tree.parent(node)) : node, "parameters");
  const annotations = annotationsOf(tree, node);
  const shape = shapeOf(walk, node, list);
  const overrides = annotations.includes("Override");
  if (overrides) shape.isOverride = true;
  const isTest = annotations.some((name) => TEST.test(name));
  const isOfObject = OBJECT_OVERRIDES.includes(`${place.name}(${shape.overload})`);
  const isSupplied = isOfObject || table.dynamic.has(`${owner}.${place.name}`);
  const isMisnamed = isConstructor && place.name !== walk.current.name;

  // A call through the class passes no receiver, so to the resolver it is a function.
  walk.define({ type: "method", kind: "function", shape, isTest, ...place }, (own) => {
    const isBodiless = tree.type(node) === "method_declaration" && place.body === NONE;
    if (isConstructor || ["static", "private"].some((it) => hasModifier(tree, node, it)))
      contracts.mark(own, "unshared");
    if (isMisnamed) contracts.mark(own, "misnamed");
    if (overrides && !isSupplied) contracts.mark(own, "override");
    if (isBodiless && !isOfObject && !hasModifier(tree, node, "native")) contracts.mark(own, "required");
    walk.inScope("function", () => {
      walk.visit(tree.childOfType(node, "modifiers"));
      declareTypeParameters(walk, node);
      const result = tree.child(node, "type");
      if (result !== NONE) walk.addType(own, inArrays(tree, readMemberType(walk, result), node), table);
      if (!isCompact) declareParameters(walk, list);
      walk.visitAs("type", tree.childOfType(node, "throws"));
      if (isConstructor && tree.childOfType(place.body, "explicit_constructor_invocation") === NONE) {
        callConstructor(walk, lookUp(walk, "super") ?? OUTSIDE, place.nameNode, NONE);
      }
      walk.visit(place.body);
    });
  });
}

export function declareParameters(walk: Walk, list: Node): void {
  const { tree } = walk;
  for (const { holder, type, label, isRest } of parametersOf(tree, list)) {
    walk.visit(tree.childOfType(tree.parent(type), "modifiers"));
    const term = label === "var" ? UNKNOWN : inArrays(tree, walk.visitType(type), holder);
    const typed = { term: isRest ? collectionOf(term) : term, type: label === "var" ? "" : label };
    declareLocal(walk, tree.source(tree.child(holder, "name")), typed);
  }
}
