// Finds the macros in the head of a declaration, as in `API int WINAPI load(IN const char *path) NONNULL(1)`.
// Their definitions are in other files. But a head has one type and one name, so whatever else it has is a macro.
import { BUILT_IN_TYPES, isKeyword, looksLikeMacro, OPERATORS, TAGS } from "./keywords.ts";
import { closerOf, opens, type Token } from "./lexer.ts";
import type { MaskedText } from "./masked-text.ts";

/** A sign, a bracketed group, or a name with its qualifiers, its template arguments and the parentheses after it. */
interface Unit {
  /** A name's first word. */
  first: Token;
  last: Token;
  /** With the parentheses. */
  list?: Token[];
  isQualified?: boolean;
}

const SURELY_NO_TYPE =
  /API|EXPORT|IMPORT|CALL|INLINE|EXTERN|DECL|ATTR|STATIC|PUBLIC|UNUSED|CONST|DEPRECATED|^(?:IN|OUT|FAR)$|^_/;
const ATTRIBUTE = /^(?:__attribute(?:__)?|__declspec|_Pragma|__pragma|__asm(?:__)?|alignas|_Alignas)$/;
const STARTS_AFRESH = /^(?:namespace|template|using|typedef|extern|static_assert|public|private|protected)$/;

/** `head` is all of a declaration before `ending`, which is `;`, `{`, or "" where the text or the block ends. */
export function maskHead(head: Token[], ending: string, text: MaskedText): void {
  let units = unitsOf(head).filter((unit) => !(ATTRIBUTE.test(unit.first.text) && hide(unit, text)));
  const isBare = units.every(isMacro);
  const last = units.at(-1);
  if (isBare && ending === "{" && last?.list) maskDefiningMacro(last, text);
  else if (isBare && (ending === "" || last?.list || units.length === 1)) for (const unit of units) hide(unit, text);
  const fresh = units.findIndex((unit) => !isMacro(unit));
  const isFresh = STARTS_AFRESH.test(units[fresh]?.first.text ?? "") && !units[fresh - 1]?.list;
  if (isFresh || (isBare && ending === "{" && last?.list))
    for (const unit of units.splice(0, fresh < 0 ? units.length - 1 : fresh)) hide(unit, text);
  units = units.filter((unit) => text.shows(unit.first) && unit.first.text !== "template");
  if (units[0]?.first.text === "namespace") for (const unit of units.slice(2).filter(isMacro)) hide(unit, text);
  else if (units[0]?.first.text !== "using") maskDeclaration(units, ending, text);
}

function maskDeclaration(all: Unit[], ending: string, text: MaskedText): void {
  const stop = all.findIndex(({ first }) => /^(?:[=:,{]|->|requires)$/.test(first.text));
  const units = stop < 0 ? all : all.slice(0, stop);
  const tag = units.findLastIndex(({ first }) => TAGS.has(first.text));
  const isFunction = ({ list, first }: Unit) =>
    list && !OPERATORS.has(first.text) && !/^[*^]$/.test(list[1]?.text ?? "");
  const afterTag = units.slice(tag + 1).filter(({ first }) => first.text !== "final");
  if (
    tag >= 0 &&
    ending === "{" &&
    afterTag.every((unit) => !unit.list || isMacro(unit)) &&
    all[stop]?.first.text !== "="
  ) {
    const name = afterTag.findLast((unit) => !isMacro(unit)) ?? afterTag.findLast(({ list }) => !list);
    for (const unit of units) if (unit !== name && isMacro(unit)) hide(unit, text);
    return;
  }

  let named = units.findIndex((unit) => isFunction(unit) && !isMacro(unit) && isName(unit));
  if (named < 0) named = lastName(units);
  const name = units[named];
  if (!name) return;
  const suffix = units.slice(named + 1);
  // The parameters of an old-style definition are declared here, and may have types in capitals.
  const isOldStyle = suffix.some((unit) => isName(unit) && !isMacro(unit) && !unit.first.text.includes("_"));
  if (!isOldStyle)
    for (const unit of suffix)
      if (isMacro(unit) || (name.list && isName(unit) && unit.first.text.includes("_"))) hide(unit, text);
  const isPointerToFunction = !isName(name) || /^[*^]$/.test(name.list?.[1]?.text ?? "");
  const prefix = units.slice(0, named + Number(isPointerToFunction));
  maskPrefix(prefix, isPointerToFunction ? name : undefined, text);
  for (const { list, first } of units.slice(named)) {
    if (!list || !text.shows(first) || OPERATORS.has(first.text)) continue;
    for (const parameter of parametersIn(list)) maskDeclaration(parameter, ",", text);
  }
}

/** A unit holds its template arguments, so the comma of `map<K, V>` ends no parameter. */
function parametersIn(list: Token[]): Unit[][] {
  const parameters: Unit[][] = [[]];
  for (const unit of unitsOf(list.slice(1, -1))) {
    if (unit.first.text === ",") parameters.push([]);
    else parameters.at(-1)?.push(unit);
  }
  return parameters;
}

/** Where a variable's name is, or that of a function in capitals. Macros may follow it. */
function lastName(units: Unit[]): number {
  const pointer = units.findIndex(({ list }) => /^[*^]$/.test(list?.[1]?.text ?? ""));
  if (pointer >= 0) return pointer;
  const isType = ({ first }: Unit, at: number) =>
    BUILT_IN_TYPES.has(first.text) ||
    (units[at] && isName(units[at]) && !TAGS.has(units[at - 1]?.first.text ?? "")) ||
    TAGS.has(first.text);
  const plain = units.findLastIndex((unit) => isName(unit) && !isMacro(unit));
  const before = units.slice(0, Math.max(0, plain));
  const hasType = before.some(
    (unit, at) => (isType(unit, at) && !isMacro(unit) && !TAGS.has(unit.first.text)) || unit.first.text === "*",
  );
  if (plain >= 0 && hasType) return plain;
  const call = units.findLastIndex((unit) => isName(unit) && unit.list && !SURELY_NO_TYPE.test(unit.first.text));
  const last = units.findLastIndex(isName);
  const isTypeLast = units
    .slice(last + 1)
    .some(({ first }) => /^[*&]$/.test(first.text) || BUILT_IN_TYPES.has(first.text));
  return isTypeLast ? -1 : call > plain ? call : last;
}

/** Leaves one type before the name. */
function maskPrefix(prefix: Unit[], keep: Unit | undefined, text: MaskedText): void {
  const isTagName = (at: number) => TAGS.has(prefix[at - 1]?.first.text ?? "");
  const names = prefix.filter((unit, at) => isName(unit) && !isTagName(at));
  const hasType = prefix.some(
    ({ first }) =>
      BUILT_IN_TYPES.has(first.text) || TAGS.has(first.text) || /^(?:decltype|_*typeof_*)$/.test(first.text),
  );
  const star = prefix.findIndex(({ first }) => first.text === "*" || first.text === "&");
  const candidates = hasType ? [] : names.filter((unit) => star < 0 || prefix.indexOf(unit) < star);
  const isLikely = (unit: Unit) => !SURELY_NO_TYPE.test(unit.first.text) && (!unit.list || unit === keep);
  const type =
    candidates.findLast((unit) => !isMacro(unit)) ??
    candidates.findLast(isLikely) ??
    candidates.findLast(({ list }) => list) ??
    candidates.at(-1);
  for (const unit of names) if (unit !== type && unit !== keep) hide(unit, text);
  // As in `PUBLIC(char *) name(void)`.
  const [open, close] = [type?.list?.[0], type?.list?.at(-1)];
  if (!type || type === keep || !open || !close || type.list?.some(({ text }) => text === ",")) return;
  text.hide(type.first, open);
  text.hide(close, close);
}

/** Makes `TEST(a, b) {` read as `T ST(    ) {`, which is a function to both grammars. */
function maskDefiningMacro({ first, list = [] }: Unit, text: MaskedText): void {
  const [from, to] = [list[1], list.at(-2)];
  if (first.text.length < 3) return;
  text.fill(" ", first.start + 1);
  text.fill("x", first.start + 2);
  if (from && to && list.length > 2) text.hide(from, to);
}

function hide({ first, last }: Unit, text: MaskedText): true {
  text.hide(first, last);
  return true;
}

function isName({ first: { kind, text } }: Unit): boolean {
  return kind === "word" && !isKeyword(text);
}

function isMacro({ first, isQualified }: Unit): boolean {
  return first.kind === "word" && !isQualified && looksLikeMacro(first.text);
}

function unitsOf(tokens: Token[]): Unit[] {
  const units: Unit[] = [];
  for (let at = 0, first = tokens[0]; first; first = tokens[++at]) {
    const from = at;
    if (first.text === "~" && tokens[at + 1]) at++;
    const word = tokens[at] ?? first;
    if (word.kind === "word") at = endOfName(tokens, at);
    const isQualified = at > from;
    const open = word.kind === "word" ? at + 1 : at;
    const close = tokens[open]?.text === "(" || (open === at && opens(word)) ? closerOf(tokens, open) : -1;
    if (close >= 0) at = close;
    const list = close >= 0 && tokens[open]?.text === "(" ? tokens.slice(open, close + 1) : undefined;
    units.push({ first: word, last: tokens[at] ?? word, list, isQualified });
  }
  return units;
}

/** The last token of a name such as `a::b<c>::operator==`. */
function endOfName(tokens: Token[], from: number): number {
  for (let at = from; ; ) {
    if (tokens[at]?.text === "operator") {
      const open = tokens.findIndex(({ text }, index) => text === "(" && index > at + 1);
      return open < 0 ? at : open - 1;
    }
    if (tokens[at + 1]?.text === "<") {
      const close = closingAngle(tokens, at + 1);
      if (close < 0) return at;
      at = close;
    }
    if (tokens[at + 1]?.text !== "::" || isKeyword(tokens[at]?.text ?? "")) return at;
    at += tokens[at + 2]?.text === "~" ? 3 : 2;
  }
}

function closingAngle(tokens: Token[], open: number): number {
  for (let at = open, depth = 0; at < tokens.length; at++) {
    depth += Number(tokens[at]?.text === "<") - Number(tokens[at]?.text === ">");
    if (depth === 0) return at;
  }
  return -1;
}
