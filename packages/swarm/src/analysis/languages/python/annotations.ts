import { ANY_TYPE } from "../../model/parameter.ts";
import type { TypeHash } from "../../model/signatures.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { hashText } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";

/** Past this, unions inside a union are taken whole, since opening each reads its text again. */
const MAX_MEMBERS = 100;

/** By convention: `T`, `K`, `V`, `_ValueT` or `ItemT_co`. What one stands for depends on the call. */
const TYPE_VARIABLE = /\b_?([KV]|(\w*[a-z])?T)(_co|_contra)?\b/;
/** Hints are often moved among these, with no change to the code. */
const ITERABLES = /\b(\w+\.)*(Iterable|Iterator|Generator|Collection|Sequence)\b/g;

/** The same for each way to spell a type: in quotes or not, `List` or `list`, `Optional[X]` or `X | None`. */
export function annotationHash({ tree }: Walk, node: Node): TypeHash | undefined {
  if (node === NONE) return undefined;
  const text = tree
    .source(node)
    .replace(/#.*|[\s"'()]|\b(typing|t)\./g, "")
    .replaceAll(",]", "]")
    .replace(/\b(List|Dict|Set|FrozenSet|Tuple|Type)\b/g, (name) => name.toLowerCase())
    .replace(ITERABLES, "Iterable");
  if (text === "Any" || (TYPE_VARIABLE.test(text) && !text.includes("Literal["))) return undefined;
  const hashes = membersOf(text).map((member) =>
    /^(Any|object)$/.test(member) ? ANY_TYPE : hashText(member, 0, member.length) >>> 8,
  );
  return hashes.length === 1 ? hashes[0] : hashes;
}

/** Read as text, because a union may stand in quotes. */
function membersOf(text: string): string[] {
  const members: string[] = [];
  const pending = outsideBrackets(text, "|");
  for (const type of pending) {
    const [, kind, list = ""] = /^(Optional|Union|Literal)\[(.*)\]$/.exec(type) ?? [];
    if (!kind || pending.length > MAX_MEMBERS) members.push(type);
    else if (kind === "Literal") for (const value of outsideBrackets(list, ",")) members.push(`Literal[${value}]`);
    else for (const inner of outsideBrackets(kind === "Optional" ? `${list},None` : list, ",|")) pending.push(inner);
  }
  return members;
}

function outsideBrackets(text: string, separators: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "[") depth++;
    else if (character === "]") depth--;
    else if (depth === 0 && separators.includes(character)) {
      parts.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, text.slice(start)];
}
