// What a mistake or a gap in the grammar costs: a function's head, a reference, or nothing.
import type { Construct } from "../model/construct.ts";
import type { Gap } from "./gaps.ts";
import type { Stretch } from "./mask.ts";
import { NONE, type Node, type SyntaxTree } from "./syntax-tree.ts";
import { hashText } from "./tokens.ts";
import type { Draft } from "./walk.ts";

const WORDS = /[\p{ID_Continue}$]+/gu;
const ONE_WORD = /^[\p{ID_Continue}$]+$/u;

/** Whether a function's head holds a mistake, or a gap that leaves in doubt which parameters it has. */
export function isHeadUnread(tree: SyntaxTree, { head, body, last }: Draft, gaps: Gap[]): boolean {
  const end = body === NONE ? tree.skip(last) : body;
  // What the parser drops from the start of an indented body stands before that body in the tree.
  const isInBody = (error: Node) => /:\s*\n\s*$/.test(tree.text.slice(tree.start(head), tree.start(error)));
  if (tree.errors.some((error) => error >= head && error < end && !isInBody(error))) return true;
  const stop = body === NONE ? tree.end(last) : tree.start(body);
  const inHead = gaps.filter((gap) => gap.end > tree.start(head) && gap.start < stop);
  // The parser met the end of a parameter and still wanted more, as in `(w *)` or `(&mut)`.
  if (inHead.some((gap) => /[),]/.test(tree.text.charAt(gap.stop)))) return true;
  const losses = inHead.filter((gap) => !losesNothing(gap, tree.text));
  if (losses.length === 0) return false;
  let list = head;
  while (list < end && tree.field(list) !== "parameters") list++;
  return losses.some((gap) => isHalfOfPair(gap, tree.text) || list === end || touchesParameters(gap, tree, list));
}

/** A gap within one parameter's type or default leaves the list as it is. */
function touchesParameters(gap: Gap, tree: SyntaxTree, list: Node): boolean {
  if (gap.end <= tree.start(list) || gap.start >= tree.end(list)) return false;
  const parameter = tree.children(list).findLast((child) => tree.start(child) <= gap.start);
  if (parameter === undefined) return true;
  const before = tree.text.slice(tree.start(parameter), gap.start);
  const own = tree.text.slice(gap.start, gap.end);
  const isTypeOrDefault = /[:=]/.test(before) && !/,/.test(withoutGroups(before)) && !/[,:]/.test(withoutGroups(own));
  // As in `a: int b`, where a comma is still to come.
  const isNextName =
    /^\w/.test(tree.text.charAt(gap.stop)) && /[\w\])>"']\s+$/.test(tree.text.slice(tree.start(list), gap.stop));
  return !isTypeOrDefault || isNextName;
}

/** Leaves out what stands in brackets, closed or not. */
function withoutGroups(code: string): string {
  let depth = 0;
  return code.replace(/./gs, (sign) => {
    if ("([{<".includes(sign)) depth++;
    else if (")]}>".includes(sign)) depth = Math.max(0, depth - 1);
    return depth === 0 ? sign : "";
  });
}

function isHalfOfPair({ start, end }: Gap, text: string): boolean {
  const code = text.slice(start, end);
  return code.split("<").length !== code.split(">").length;
}

/** Whether a gap passes over a name that the file defines or imports, or the call of a method. */
export function hidesCode(gap: Gap, text: string, constructs: Construct[]): boolean {
  if (losesNothing(gap, text)) return false;
  const code = text.slice(gap.start, gap.end).replace(/"[^"]*"/g, "");
  if (/\.\w+\(/.test(code)) return true;
  const words = new Set(code.match(WORDS));
  const isAround = ({ start, end }: Construct): boolean => start <= gap.start && gap.end <= end;
  return constructs.some((construct) => {
    if (construct.type !== "import") return words.has(construct.name);
    return !isAround(construct) && (construct.signature.match(WORDS) ?? []).slice(1).some((word) => words.has(word));
  });
}

/** A line break that is read as a blank, or a word that is read as a name. */
function losesNothing({ start, end, readAs }: Gap, text: string): boolean {
  const code = text.slice(start, end);
  return readAs === "name" ? ONE_WORD.test(code) : code.trim() === "";
}

/** Text that was read as blanks is in no token, but a change to it is still a change to the constructs around it. */
export function hashGaps(constructs: Construct[], gaps: (Stretch & Partial<Gap>)[], text: string): void {
  for (const { start, end, readAs } of gaps) {
    const code = text.slice(start, end).replace(/\s/g, "");
    if (readAs === "name" || code === "") continue;
    const mixed = (hash: number): number => Math.abs(hash - (hashText(code, 0, code.length) >>> 0));
    const around = constructs.filter((construct) => construct.start <= start && end <= construct.end);
    for (const construct of around) construct.bodyHash = mixed(construct.bodyHash);
    const owner = around.at(-1);
    if (owner) owner.ownHash = mixed(owner.ownHash);
  }
}
