// Types that are written in place: `(event: Event) => void`, `[Key, Value]` and `{ store: Store }`.
import { functionType, inlineType, tupleOf } from "../../syntax/compound-terms.ts";
import type { Handler } from "../../syntax/rules.ts";
import type { Term } from "../../syntax/scope.ts";

export const inlineTypeHandlers: Record<string, Handler> = {
  function_type(walk, node) {
    const { tree } = walk;
    return walk.inScope("block", () => {
      walk.visitField(node, "type_parameters");
      const parameters = tree.children(tree.child(node, "parameters")).flatMap((parameter) => {
        const type = walk.visit(parameter);
        return tree.type(tree.first(parameter)) === "this" ? [] : [type];
      });
      return functionType(parameters, walk.visitType(tree.child(node, "return_type")));
    });
  },
  tuple_type: (walk, node) => tupleOf(walk.tree.children(node).map((item) => walk.visitType(item))),
  object_type(walk, node) {
    const { tree } = walk;
    const members: [string, Term][] = [];
    for (const member of tree.children(node)) {
      const name = tree.child(member, "name");
      if (tree.type(member) === "property_signature" && tree.type(name) === "property_identifier") {
        members.push([tree.source(name), walk.visitType(tree.child(member, "type"))]);
      } else walk.visit(member);
    }
    return inlineType(members);
  },
};
