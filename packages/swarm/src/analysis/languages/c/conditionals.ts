// Takes `#if` and its kin out of a text. Nothing says which branch is compiled, so all are kept where they can stand
// one after another. Where they are alternatives within one statement, the first is kept.
import { looksLikeMacro } from "./keywords.ts";
import { closes, opens, partsOf, type Token } from "./lexer.ts";
import type { MaskedText } from "./masked-text.ts";

interface Branch {
  directive: Token;
  /** Its words and signs, as in `ifndef A_H`. */
  condition: string;
  /** The index of its first token among those that are kept. */
  from: number;
}

/** The tokens that are left, of which only `#include` and `#define` are directives. */
export function withoutConditionals(tokens: Token[], text: MaskedText): Token[] {
  const kept: Token[] = [];
  const groups: Branch[][] = [];
  for (const token of tokens) {
    const name = token.kind === "directive" ? (/^#\s*(\w*)/.exec(token.text)?.[1] ?? "") : undefined;
    if (name === undefined || name === "include" || name === "define") {
      kept.push(token);
      continue;
    }
    text.hide(token, token, !/^(?:if|elif|undef)/.test(name));
    const condition = partsOf(text.source, token).map((part) => part.text);
    const branch = { directive: token, condition: condition.join(" "), from: kept.length };
    if (name.startsWith("if")) groups.push([branch]);
    else if (name.startsWith("el")) groups.at(-1)?.push(branch);
    else if (name === "endif") choose(groups.pop() ?? [], token, kept, text);
  }
  return kept;
}

function choose(branches: Branch[], endif: Token, kept: Token[], text: MaskedText): void {
  const [first] = branches;
  if (!first) return;
  const bodies = branches.map(({ from }, at) => kept.slice(from, branches[at + 1]?.from));
  kept.length = first.from;
  const always = branches.findIndex(({ condition }) => /^(?:el)?if 1$/.test(condition));
  const isDead = (at: number) =>
    /^(?:el)?if 0(?:$| & &)/.test(branches[at]?.condition ?? "") || (always >= 0 && at > always);
  const live = bodies.filter((_, at) => !isDead(at));
  const keepsAll = live.length < 2 || (isBetweenStatements(kept) && live.every(isWhole));
  for (const [at, body] of bodies.entries()) {
    const [head, tail] = [body[0], body.at(-1)];
    if (!head || !tail) continue;
    if (live.includes(body) && (keepsAll || body === live[0])) for (const token of body) kept.push(token);
    else text.hide(head, tail, isDead(at));
  }
  const guard = /^(?:ifndef|if ! defined(?: \()?) (\w+)(?: \))?$/.exec(first.condition)?.[1];
  const isGuard = guard !== undefined && /^#\s*define\s+(\w+)/.exec(bodies[0]?.[0]?.text ?? "")?.[1] === guard;
  if (!isGuard && !/^if [01]$/.test(first.condition))
    text.optional.push({ start: first.directive.start, end: endif.end });
}

/** Or between the items of an enum or an initialiser. */
function isBetweenStatements(before: Token[]): boolean {
  const last = before.findLast(({ kind }) => kind !== "directive");
  if (last?.text !== ",") return !last || /^[;{}:]$/.test(last.text) || looksLikeMacro(last.text);
  let depth = 0;
  const opener = before.findLast((token) => {
    depth += Number(closes(token)) - Number(opens(token));
    return depth < 0;
  });
  return opener?.text === "{";
}

function isWhole(body: Token[]): boolean {
  const last = body.findLast(({ kind }) => kind !== "directive");
  return !last || (/^[;},]$/.test(last.text) && body.filter(opens).length === body.filter(closes).length);
}
