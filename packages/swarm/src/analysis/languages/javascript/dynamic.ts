// Where code says that what we read is not all there is, or that it expects a use to fail.
import { guardLines } from "../../syntax/mark-uses.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

const SILENCED = /@ts-(?:expect-error|ignore)\b/g;
/** Any mention of `exports` but a plain assignment or a member's name. */
const COMPUTES_EXPORTS = /(?<![\w$"'`/-])(?<!(?<!module)\.)exports\b(?!\.[\w$]| *=[^=]| [a-z])/;
const DECLARES_ELSEWHERE = /@(?:typedef|callback)\b|\bdeclare +module\b/;

export function readProgram(walk: Walk, node: Node): undefined {
  const { tree, outline } = walk;
  guardLines(walk, SILENCED, 1);
  if (tree.text.includes("@ts-nocheck")) walk.guard(node);
  walk.visitChildren(node);
  const isModule = tree.childOfType(node, "export_statement") !== NONE;
  const isUnsure = !isModule && (outline.aliases.size === 0 || COMPUTES_EXPORTS.test(tree.text));
  // A declaration file exports even what it does not say that it exports.
  if (isUnsure || /\.d\.[cm]?ts$/.test(walk.path) || DECLARES_ELSEWHERE.test(tree.text)) outline.dynamic.add("");
}

export function tryStatement(walk: Walk, node: Node): undefined {
  if (walk.tree.child(node, "handler") !== NONE) walk.guard(walk.tree.child(node, "body"), true);
  walk.visitChildren(node);
}

/** `expect(() => f()).toThrow()` and `assert.throws(() => f())` */
export function guardThrowing(walk: Walk, call: Node): void {
  const { tree } = walk;
  const name = tree.source(tree.lastLeaf(tree.firstChild(call)));
  if (/^(toThrow\w*|throws?|rejects)$/.test(name) && !tree.source(call).includes(".not.")) walk.guard(call);
}
