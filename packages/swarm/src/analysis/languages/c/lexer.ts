// Cuts a text into tokens as the preprocessor does, before any grammar sees it.

export interface Token {
  /** A whole directive is one token, with the lines that it continues on. */
  kind: "word" | "directive" | "other";
  text: string;
  start: number;
  end: number;
}

const COMMENT = String.raw`\/\/(?:\\\n|.)*|\/\*[^]*?\*\/`;
const STRING = String.raw`"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'`;
const RAW_STRING = String.raw`R"(?<fence>[^\s()\\]{0,16})\([^]*?\)\k<fence>"`;
const LITERAL = String.raw`(?:u8|[uUL])?(?:${RAW_STRING}|${STRING})|\.?\d(?:[\w.]|'\w)*`;
const WORD = String.raw`[\p{ID_Start}_$][\p{ID_Continue}$]*`;
const TOKEN = new RegExp(String.raw`(${COMMENT}|\\\n)|${LITERAL}|(${WORD})|::|->|##|\.\.\.|\S`, "gu");
const REST_OF_DIRECTIVE = new RegExp(String.raw`(?:[^\n\\/"']+|\\[ \t]*\n|${COMMENT}|${STRING}|.)*`, "y");

/** The tokens between two offsets, without comments. Inside a directive, `#` starts no other. */
export function lex(text: string, { start = 0, end = text.length, inDirective = false } = {}): Token[] {
  const tokens: Token[] = [];
  const pattern = new RegExp(TOKEN);
  pattern.lastIndex = start;
  for (let match = pattern.exec(text); match && match.index < end; match = pattern.exec(text)) {
    const { 0: found, 1: comment, 3: word, index } = match;
    if (comment) continue;
    const isDirective = found === "#" && !inDirective;
    if (isDirective) {
      REST_OF_DIRECTIVE.lastIndex = index;
      pattern.lastIndex = index + (REST_OF_DIRECTIVE.exec(text)?.[0].length ?? 1);
    }
    const kind = isDirective ? "directive" : word ? "word" : "other";
    tokens.push({ kind, text: text.slice(index, pattern.lastIndex), start: index, end: pattern.lastIndex });
  }
  return tokens;
}

/** The tokens of a directive, after its `#`. */
export function partsOf(text: string, { start, end }: { start: number; end: number }): Token[] {
  return lex(text, { start: start + 1, end, inDirective: true });
}

export const opens = ({ text }: Token): boolean => text === "(" || text === "[" || text === "{";
export const closes = ({ text }: Token): boolean => text === ")" || text === "]" || text === "}";

/** The index of the token that closes the bracket at `open`, or -1. */
export function closerOf(tokens: Token[], open: number): number {
  for (let at = open, depth = 0, token = tokens[at]; token; token = tokens[++at]) {
    if (opens(token)) depth++;
    else if (closes(token) && --depth === 0) return at;
  }
  return -1;
}

/** Cuts tokens at each comma that is outside brackets. */
export function splitAtCommas(tokens: Token[]): Token[][] {
  const items: Token[][] = tokens.length > 0 ? [[]] : [];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(opens(token)) - Number(closes(token));
    if (depth === 0 && token.text === ",") items.push([]);
    else items.at(-1)?.push(token);
  }
  return items;
}
