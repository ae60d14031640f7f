// Reads the types that comments spell. JSDoc and LuaCATS agree on names, `A|B`, `A[]`, `A<B>` and `A?`.
import { unionOf } from "../syntax/compound-terms.ts";
import { collectionOf, type Term, UNKNOWN } from "../syntax/scope.ts";

/** In characters. It also bounds how deep a type can nest. */
const MAX_LENGTH = 200;
const NO_VALUE = /^(null|undefined|void|nil|false)$/;

/** `named` says what a name stands for, with its type arguments. */
export function readCommentType(text: string, named: (name: string, items: Term[]) => Term): Term {
  if (text.length > MAX_LENGTH) return UNKNOWN;
  const sides = splitOutsideBrackets(text, "|")
    .map((side) => side.trim().replace(/^[?!]|[?!=]$/g, ""))
    .filter((side) => !NO_VALUE.test(side));
  const [type] = sides;
  if (type === undefined || sides.length > 1) return unionOf(sides.map((side) => readCommentType(side, named)));
  if (type.endsWith("[]")) return collectionOf(readCommentType(type.slice(0, -2), named));
  if (type.startsWith("(") && type.endsWith(")")) return readCommentType(type.slice(1, -1), named);
  const [, name, list] = /^((?:import\([^()]*\)|[\w$])[\w$.-]*?)(?:\.?<(.*)>)?$/s.exec(type) ?? [];
  if (name === undefined) return UNKNOWN;
  const items = list === undefined ? [] : splitOutsideBrackets(list, ",").map((item) => readCommentType(item, named));
  return named(name, items);
}

function splitOutsideBrackets(text: string, separators: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if ("[(<{".includes(character)) depth++;
    else if ("])>}".includes(character)) depth--;
    else if (depth === 0 && separators.includes(character)) {
      parts.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, text.slice(start)];
}
