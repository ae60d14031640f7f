// Constructs from a tags query, the format in which grammars mark definitions: `@definition.KIND` on the node, and
// `@name` on its name. A language that is read so has an outline, and no references.
import type { NodeType } from "@remora/protocol";
import { overloadOf } from "../model/overloads.ts";
import { NONE, type Node, type SyntaxTree, type Tag } from "./syntax-tree.ts";
import type { Declaration, Handler, Walk } from "./walk.ts";

/** Other kinds, such as fields and constants, belong to the agent around them. */
const TYPES = new Map<string, NodeType>([
  ["class", "class"],
  ["module", "class"],
  ["object", "class"],
  ["function", "function"],
  ["macro", "function"],
  ["method", "function"],
  ["interface", "interface"],
  ["trait", "trait"],
  ["struct", "struct"],
  ["enum", "enum"],
  ["type", "type"],
  ["import", "import"],
]);
const DECORATOR = /attribute|annotation|decorator/;
const BODY = /body|block/;
const MAX_NAME = 200;

/** The handler of a tree's root. */
export const defineTags: Handler = (walk) => {
  const { tree } = walk;
  const known = tree.tags.filter(({ kind }) => TYPES.has(kind));
  // Of the patterns that match one node, the first counts.
  const waiting = [...new Map(known.toReversed().map((tag) => [tag.node, tag])).values()].sort(
    (a, b) => b.node - a.node,
  );
  const defineInside: Handler = (_, outer) => {
    for (let tag = waiting.at(-1); tag && tag.node < tree.skip(outer); tag = waiting.at(-1)) {
      waiting.pop();
      const { node } = tag;
      const declaration = declarationOf(walk, tag);
      if (declaration.type === "import") walk.defineImport(node, declaration.name, () => {});
      else if (declaration.name) walk.define(declaration, () => walk.run(defineInside, node));
    }
    return undefined;
  };
  return defineInside(walk, 0);
};

function declarationOf({ tree, current }: Walk, { kind, node, name, parameters }: Tag): Declaration {
  const type = TYPES.get(kind) ?? "function";
  const isMember = type === "function" && !["file", "function", "method"].includes(current.type);
  const parts: Node[] = [];
  for (let part = tree.firstChild(node); part !== NONE; part = tree.next(part)) parts.push(part);
  const head = parts.find((part) => !DECORATOR.test(tree.type(part)) && !tree.isComment(part));
  return {
    type: isMember ? "method" : type,
    name: tree.source(name).slice(0, MAX_NAME).replace(/\s+/g, " "),
    nameNode: name,
    first: node,
    last: node,
    head: head === undefined || head === parts[0] ? node : head,
    body: bodyOf(tree, parts, name),
    ...(parameters !== NONE && { shape: { parameters: [], overload: overloadOf(typesIn(tree, parameters)) } }),
  };
}

/** Where a grammar names no body, the head ends with the line of the name. */
function bodyOf(tree: SyntaxTree, parts: Node[], name: Node): Node {
  const after = parts.filter((part) => part > name);
  const lineEnd = tree.text.indexOf("\n", tree.end(name)) >>> 0;
  return (
    after.find((part) => tree.field(part) === "body" || BODY.test(tree.type(part))) ??
    after.find((part) => tree.start(part) > lineEnd) ??
    NONE
  );
}

function typesIn(tree: SyntaxTree, parameters: Node): string[] {
  return tree
    .children(parameters)
    .map((each) => (tree.field(each) === "type" ? each : tree.child(each, "type")))
    .flatMap((type) => (type === NONE ? [] : tree.source(type)));
}
