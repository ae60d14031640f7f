// The grammars know no preprocessor. This gives them a text of the same length in which it does not get in their way.
import type { Mask } from "../../syntax/mask.ts";
import { withoutConditionals } from "./conditionals.ts";
import { maskHead } from "./heads.ts";
import { BUILT_IN_TYPES, looksLikeMacro, OPERATORS, TAGS } from "./keywords.ts";
import { closerOf, lex, partsOf, splitAtCommas, type Token } from "./lexer.ts";
import { MaskedText } from "./masked-text.ts";

/** Names that are ordinary in a header of C, which is read with the grammar of C++. */
const CPP_ONLY =
  /^(?:new|delete|class|template|namespace|private|public|protected|operator|typename|virtual|explicit)$/;
const MAX_NESTING = 100;

export function maskPreprocessor(source: string): Mask {
  const text = new MaskedText(source);
  const all = withoutConditionals(lex(source), text);
  for (const token of all) {
    const name = token.kind === "directive" && /^#\s*define\s+(\w+)/.exec(token.text)?.[1];
    if (name) text.macros.add(name);
  }
  const code = all.filter(({ kind }) => kind !== "directive");
  for (const [at, token] of code.entries()) {
    if (isCallingConvention(code, at)) text.hide(token, token);
    const isName =
      CPP_ONLY.test(token.text) &&
      /^[,;)]$/.test(code[at + 1]?.text ?? "") &&
      !/^(?:[=<,]|operator)$/.test(code[at - 1]?.text ?? "");
    if (!isName) continue;
    text.fill("x", token.start);
    token.text = `x${token.text}`;
  }
  const lists = new Set<Token>();
  maskDeclarations(code, text, lists, 0);
  maskDirectives(all, text, lists);
  return text.finish();
}

/** As in `(WINAPI *handler)(int)`. */
function isCallingConvention(code: Token[], at: number): boolean {
  if (code[at - 1]?.text !== "(" || code[at + 1]?.text !== "*" || !looksLikeMacro(code[at]?.text ?? "")) return false;
  return code[at + 2]?.kind === "word" && code[at + 3]?.text === ")" && code[at + 4]?.text === "(";
}

/** Reads a file, a namespace or a class. `lists` gathers the braces that open an enum. */
function maskDeclarations(tokens: Token[], text: MaskedText, lists: Set<Token>, depth: number): void {
  let head: Token[] = [];
  const finish = (ending: string) => {
    maskHead(head, ending, text);
    head = [];
  };
  for (let at = 0, token = tokens[0]; token; token = tokens[++at]) {
    const close = token.text === "(" || token.text === "{" ? closerOf(tokens, at) : at;
    if (close < 0) return;
    const label =
      token.text === ":" &&
      /^(?:public|private|protected|signals|slots|Q_SIGNALS|Q_SLOTS)$/.test(head.at(-1)?.text ?? "")
        ? head.pop()
        : undefined;
    if (label) {
      // Qt's `signals:` and `public slots:`.
      if (!label.text.startsWith("p"))
        text.hide(/^p[a-z]+$/.test(head.at(-1)?.text ?? "") ? (head.pop() ?? label) : label, token);
      finish("");
    } else if (token.text === ";") finish(";");
    else if (token.text !== "{") head = head.concat(tokens.slice(at, close + 1));
    else {
      const kind = kindOfBraces(head);
      const inside = tokens.slice(at + 1, close);
      if (kind === "enum") lists.add(token);
      if ((kind === "type" || kind === "namespace") && depth < MAX_NESTING)
        maskDeclarations(inside, text, lists, depth + 1);
      else maskStatements(inside, text);
      finish("{");
      // What follows a type's body or an initialiser, up to the semicolon, is left as it is but for attributes.
      const isOpen = kind !== "namespace" && kind !== "function";
      if (isOpen) head = [{ ...token, kind: "word", text: "int" }];
    }
    at = close;
  }
  // Code that is being typed has no end yet, and must not be mended here.
  if (head.every(({ kind }) => kind !== "word") || looksLikeMacro(head[0]?.text ?? "")) finish("");
}

function kindOfBraces(head: Token[]): "namespace" | "type" | "enum" | "function" | "value" {
  const code = head
    .map(({ text }) => text)
    .join(" ")
    .replace(/\btemplate <.*?> (?=class|struct|union)/, "");
  if (/\bnamespace\b|\bextern "C(?:\+\+)?"$/.test(code)) return "namespace";
  const plain = code.replace(
    /\b(?:[A-Z][A-Z\d_]+|__\w+|alignas|decltype) \((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g,
    "",
  );
  if (/\)/.test(plain)) return "function";
  if (plain.includes("=")) return "value";
  return /\benum\b/.test(plain) ? "enum" : /\b(?:struct|union|class)\b/.test(plain) ? "type" : "function";
}

/** In a body, a macro may stand as a loop or a whole statement, and may take a type for an argument. */
function maskStatements(tokens: Token[], text: MaskedText): void {
  for (const [at, token] of tokens.entries()) {
    if (token.kind !== "word" || OPERATORS.has(token.text)) continue;
    const [before, after] = [tokens[at - 1]?.text ?? ";", tokens[at + 1]];
    const isMacro = looksLikeMacro(token.text) || text.macros.has(token.text);
    const startsStatement = /^(?:[;{}:)]|else|do)$/.test(before);
    const close = after?.text === "(" ? closerOf(tokens, at + 1) : at;
    const [last, next] = [tokens[close], tokens[close + 1]];
    if (close === at && isPartOfString(tokens, at)) text.hide(token, token);
    // The grammar lacks `new Item*[count]`.
    if (before === "new" && after?.text === "*") text.hide(after, after);
    if (!last || BUILT_IN_TYPES.has(token.text)) continue;
    if (close > at && (isMacro || token.text.includes("_"))) maskTypeArguments(tokens.slice(at + 2, close), text);
    if (close > at && isMacro) fillEmptyArguments(tokens.slice(at + 1, close + 1), text);
    if (!startsStatement || !/\s/.test(text.source.charAt(last.end))) continue;
    const isOnNextLine = !next || text.source.slice(last.end, next.start).includes("\n");
    const isLoop = close > at && next?.text === "{" && before !== ":" && before !== ")";
    const goesOn = next?.kind === "word" || next?.text === "}" || (!next && /^[;}]$/.test(before) && at > 0);
    const lacksSemicolon =
      (isMacro || (close > at && /for_?each/i.test(token.text))) && isOnNextLine && goesOn && before !== ")";
    if (isLoop || lacksSemicolon) text.fill(";", last.end);
  }
}

/** As in `"%" PRId64 "\n"` and `BOLD RED "text"`. The grammars take only a single macro before a string. */
function isPartOfString(tokens: Token[], at: number): boolean {
  const isString = (token?: Token) => token?.text.endsWith('"') === true;
  const isMacro = (token?: Token) => token?.kind === "word" && /^(?:[A-Z][A-Z\d_]*$|PRI|SCN)/.test(token.text);
  let [before, after] = [at, at];
  while (isMacro(tokens[before])) before--;
  while (isMacro(tokens[after])) after++;
  return after > at && (isString(tokens[before]) || (isString(tokens[after]) && after > at + 1));
}

/** A macro's argument may be left empty, as in `REPEAT(step(), , )`. */
function fillEmptyArguments(list: Token[], text: MaskedText): void {
  for (const [at, token] of list.entries()) {
    const isEmpty = /^(?:\(,|,,|,\))$/.test((list[at - 1]?.text ?? "") + token.text);
    if (isEmpty && /[ \t]/.test(text.source.charAt(token.start - 1))) text.fill("0", token.start - 1);
  }
}

function maskTypeArguments(tokens: Token[], text: MaskedText): void {
  for (const argument of splitAtCommas(tokens)) {
    const [first, last] = [argument[0], argument.at(-1)];
    if (!first || !last || argument.some(({ text }) => text === "(")) continue;
    const isType =
      TAGS.has(first.text) || BUILT_IN_TYPES.has(first.text) || first.text === "const" || last.text === "*";
    const isOperator = argument.every(({ text }) => /^[<>=!+*/%&|^-]$/.test(text));
    if (!isType && !isOperator && !/^(?:return|goto|break|continue)$/.test(first.text)) continue;
    text.hide(first, last);
    text.fill("0", first.start);
  }
}

/** The grammars take `#include` and `#define` only between statements, and stumble over much in a macro's body. */
function maskDirectives(tokens: Token[], text: MaskedText, lists: Set<Token>): void {
  const isInList: boolean[] = [];
  let previous = ";";
  for (const token of tokens) {
    if (token.kind !== "directive") {
      if (!text.shows(token)) continue;
      if (token.text === "{") isInList.push(lists.has(token) || previous === "=" || isInList.at(-1) === true);
      else if (token.text === "}") isInList.pop();
      previous = token.text;
      continue;
    }
    const [keyword, name, ...body] = partsOf(text.source, token);
    const end = body.at(-1)?.end ?? name?.end ?? token.end;
    if (isInList.at(-1) || !/^[;{}:]$/.test(previous)) text.hide(token, token);
    else if (name) {
      // A comment after it is read as one on the next line.
      if (!/^[ \t]+\/[/*]/.test(text.source.slice(end, token.end))) text.fill(" ", end, token.end);
      if (end < token.end) text.fill("\n", end);
      if (keyword?.text !== "define" || body.length === 0) continue;
      text.fill("x", name.end, end);
      text.fill(" ", name.end);
    }
  }
}
