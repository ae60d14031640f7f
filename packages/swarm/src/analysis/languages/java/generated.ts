// Members that no source declares: a record's accessors, and what Lombok writes.
import { Step } from "../../model/facts.ts";
import { inlineType } from "../../syntax/compound-terms.ts";
import { qualify, type Term, UNKNOWN } from "../../syntax/scope.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { annotationsOf } from "./modifiers.ts";

/** Lombok's annotations that add no method, or only those that every object has. */
const ADDS_NO_METHOD = /^(\w+Constructor|Cleanup|EqualsAndHashCode|NonNull|SneakyThrows|ToString|val|var)$/;
const ADDS_CONSTRUCTOR = /Constructor$|^(Data|Value|(Super)?Builder|StandardException)$/;
const GETS = /^(Getter|Data|Value)$/;

/** Declares a method without parameters. One of that name that the class spells out stands beside it, or for it. */
export function declareAccessor(walk: Walk, name: string, result: Term, members: Node[]): void {
  const { tree, owner, table } = walk;
  const key = qualify(owner, name);
  const isSpelled = members.some(
    (it) => tree.type(it) === "method_declaration" && tree.is(tree.child(it, "name"), name),
  );
  if (!isSpelled) walk.alias(key, inlineType([[Step.result, result]]));
  if (isSpelled || table === walk.local) table.dynamic.add(key);
}

/** Says whether Lombok may give the class a constructor. Nothing is certain of a class that it may give methods. */
export function noteLombok(walk: Walk, node: Node, members: Node[]): boolean {
  const { tree, owner, table, current } = walk;
  const imported = [...tree.text.matchAll(/\blombok\.(?:[a-z]\w*\.)*([\w*]+)/g)];
  if (imported.length === 0) return false;
  if (tree.text.includes("@ExtensionMethod")) walk.guard(node);
  table.dynamic.add(qualify(owner, ".log"));
  const addsMethods = imported.some(([path, name = ""]) => !path.includes(".extern.") && !ADDS_NO_METHOD.test(name));
  if (addsMethods) {
    table.dynamic.add(owner);
    walk.contracts.mark(owner, "opaque");
  }
  const ofClass = annotationsOf(tree, node);
  for (const member of members.filter((each) => tree.type(each) === "field_declaration")) {
    const annotations = [...ofClass, ...annotationsOf(tree, member)];
    for (const declarator of tree.children(member, "declarator")) {
      const field = tree.source(tree.child(declarator, "name"));
      const name = field.charAt(0).toUpperCase() + field.slice(1);
      const isFlag = tree.is(tree.child(member, "type"), "boolean");
      const stem = isFlag ? name.replace(/^Is(?=\p{Lu})/u, "") : name;
      if (annotations.some((it) => GETS.test(it)))
        declareAccessor(walk, (isFlag ? "is" : "get") + stem, UNKNOWN, members);
      if (annotations.some((it) => /^(Setter|Data)$/.test(it))) declareAccessor(walk, `set${stem}`, UNKNOWN, members);
    }
  }
  const addsConstructor = ofClass.some((name) => ADDS_CONSTRUCTOR.test(name));
  if (addsConstructor) table.dynamic.add(qualify(owner, current.name));
  return addsConstructor;
}
