import { type Language, Query, type Node as TreeNode } from "web-tree-sitter";
import { NONE, type Node, type SyntaxTree, type Tag } from "./syntax-tree.ts";

const DEFINITION = "definition.";

/** Compiles a tags query, into a function that finds its definitions in a tree and places them in that tree's copy. */
export function compileTags(language: Language, source: string): (root: TreeNode, copy: SyntaxTree) => Tag[] {
  const query = new Query(language, source);
  const { captureNames, captureQuantifiers } = query;
  const defines = captureQuantifiers.map((uses) =>
    captureNames.some((name, at) => name.startsWith(DEFINITION) && uses[at]),
  );
  if (!defines.includes(true) || !captureNames.includes("name"))
    throw new Error("its query has no pattern with both @name and a capture such as @definition.function");
  // A grammar's own query also marks every call.
  for (const [pattern, isWanted] of defines.entries()) if (!isWanted) query.disablePattern(pattern);

  return (root, copy) =>
    query.matches(root).flatMap(({ captures }) => {
      const nodeOf = (wanted?: string): Node => locate(copy, captures.find(({ name }) => name === wanted)?.node);
      const capture = captures.find(({ name }) => name.startsWith(DEFINITION))?.name;
      const [node, name] = [nodeOf(capture), nodeOf("name")];
      if (!capture || node <= 0 || name === NONE) return [];
      return { kind: capture.slice(DEFINITION.length), node, name, parameters: nodeOf("parameters") };
    });
}

/** The same node in the copy, whose nodes are in the order of their starts. */
function locate(copy: SyntaxTree, node: TreeNode | undefined): Node {
  if (!node) return NONE;
  const { startIndex, endIndex, type, isNamed } = node;
  let low = 0;
  for (let high = copy.size; low < high; ) {
    const middle = (low + high) >> 1;
    if (copy.start(middle) < startIndex) low = middle + 1;
    else high = middle;
  }
  for (let at = low; at < copy.size && copy.start(at) === startIndex; at++) {
    if (copy.end(at) === endIndex && copy.type(at) === (isNamed ? type : "")) return at;
  }
  return NONE;
}
