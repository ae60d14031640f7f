// Splits a component's file into tags, attributes and code in braces. It takes any text, however half-typed.

export interface Range {
  start: number;
  end: number;
}

export interface Word extends Range {
  text: string;
}

export interface Attribute {
  /** Empty for one that is only code in braces. */
  name: Word;
  /** Without its quotes. */
  value: Word | undefined;
  /** The insides of its braces, in a dialect where those hold code. */
  codes: Word[];
}

export interface Tag extends Range {
  kind: "open";
  name: Word;
  attributes: Attribute[];
  /** No closing tag follows. */
  isEmpty: boolean;
  /** What it holds, if that is not markup. Its closing tag is then passed over too. */
  raw: Word | undefined;
}

export type Token =
  Tag | { kind: "close"; name: Word } | { kind: "code"; code: Word } | { kind: "text"; start: number };

export interface Dialect {
  /** With `{`, braces hold code in attributes too. */
  braces: "{" | "{{";
  /** Whether an element holds something other than markup. `depth` counts the elements around it. */
  isRaw(tag: Tag, depth: number): boolean;
  /** An element needs no closing tag where its parent has one. */
  closesWithParent: boolean;
}

/** Each tag that is neither empty nor raw has its `close` among the tokens, whether or not the text has one. */
export interface Markup {
  tokens: Token[];
  mistakes: number[];
}

const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr)$/;
const TAG_NAME = /[^\s/><]+/y;
const SPACE = /\s*/y;
const SPACE_OR_COMMENT = /(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
const ATTRIBUTE_NAME = /[^\s=/><"']+/y;
const EQUALS = /\s*=\s*/y;
/** A comment, a string, a regular expression after an operator, or what opens or closes a level. */
const CODE_TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'|\/(?<=[(,=:[!&|?>]\s{0,8}\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\/|[{}`]/g;
const TEMPLATE_STRING_TOKEN = /\\[\s\S]|\$\{|`/g;

export function scanMarkup(text: string, dialect: Dialect): Markup {
  return new Scanner(text, dialect).scan();
}

export function attributeOf({ attributes }: Tag, name: string): Attribute | undefined {
  return attributes.find((attribute) => attribute.name.text === name);
}

/** A part of a word, without the space around it. */
export function partOf({ start, text }: Word, from: number, to = text.length): Word {
  const part = text.slice(from, to);
  const at = start + from + part.length - part.trimStart().length;
  return { start: at, end: at + part.trim().length, text: part.trim() };
}

class Scanner {
  readonly #tokens: Token[] = [];
  readonly #mistakes: number[] = [];
  readonly #open: Word[] = [];
  #at = 0;
  /** Once a brace is found to stay open, the others are not searched to the end of the file each. */
  #hasOpenBrace = false;

  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
  ) {}

  scan(): Markup {
    const { text, dialect } = this;
    const next = dialect.braces === "{" ? /<!--|<\/?[A-Za-z]|\{/g : /<!--|<\/?[A-Za-z]|\{\{/g;
    for (let found = next.exec(text); found; found = next.exec(text)) {
      if (text.slice(this.#at, found.index).trim()) this.#tokens.push({ kind: "text", start: this.#at });
      this.#at = found.index;
      if (found[0] === "<!--") this.#until("-->");
      else if (found[0].startsWith("</")) this.#closingTag();
      else if (found[0].startsWith("<")) this.#openingTag();
      else for (const code of this.#code()) this.#tokens.push({ kind: "code", code });
      next.lastIndex = this.#at;
    }
    this.#closeDownTo(0, true);
    return { tokens: this.#tokens, mistakes: this.#mistakes };
  }

  #openingTag(): void {
    const { text } = this;
    const start = this.#at++;
    const name = this.#take(TAG_NAME);
    const attributes: Attribute[] = [];
    for (let attribute = this.#attribute(); attribute; attribute = this.#attribute()) attributes.push(attribute);
    const ending = this.#take(/\/?>/y).text;
    if (!ending) this.#mistakes.push(start);
    const isEmpty = ending !== ">" || VOID.test(name.text);
    const tag: Tag = { kind: "open", start, end: this.#at, name, attributes, isEmpty, raw: undefined };
    this.#tokens.push(tag);
    if (isEmpty) return;
    if (!this.dialect.isRaw(tag, this.#open.length)) {
      this.#open.push(name);
      return;
    }
    const end = text.indexOf(`</${name.text}`, this.#at);
    tag.raw = this.#word(this.#at, end < 0 ? text.length : end);
    this.#at = tag.raw.end;
    this.#until(">");
  }

  #attribute(): Attribute | undefined {
    const hasCode = this.dialect.braces === "{";
    this.#take(hasCode ? SPACE_OR_COMMENT : SPACE);
    if (hasCode && this.text[this.#at] === "{") {
      return { name: this.#word(this.#at, this.#at), value: undefined, codes: this.#code() };
    }
    const name = this.#take(ATTRIBUTE_NAME);
    if (!name.text) return undefined;
    if (!this.#take(EQUALS).text) return { name, value: undefined, codes: [] };
    const quote = this.#take(/["']/y).text;
    const plain = new RegExp(
      `${quote ? `[^${quote}` : "(?:(?!/>)[^\\s>"}${hasCode ? "{" : ""}]${quote ? "" : ")"}*`,
      "y",
    );
    const start = this.#at;
    const codes: Word[] = [];
    for (this.#take(plain); this.text[this.#at] === "{"; this.#take(plain)) codes.push(...this.#code());
    const value = this.#word(start, this.#at);
    if (quote) this.#until(quote);
    return { name, value, codes };
  }

  #closingTag(): void {
    this.#at += "</".length;
    const name = this.#take(TAG_NAME);
    const level = this.#open.findLastIndex(({ text }) => text.toLowerCase() === name.text.toLowerCase());
    if (!this.#take(/\s*>/y).text || (level < 0 && !VOID.test(name.text))) this.#mistakes.push(name.start);
    if (level < 0) return;
    this.#closeDownTo(level + 1, !this.dialect.closesWithParent);
    this.#open.pop();
    this.#tokens.push({ kind: "close", name });
  }

  #closeDownTo(level: number, isMistake: boolean): void {
    for (const name of this.#open.splice(level).reverse()) {
      if (isMistake) this.#mistakes.push(name.start);
      this.#tokens.push({ kind: "close", name: this.#word(this.#at, this.#at) });
    }
  }

  /** The code in the braces that open here, unless they never close. */
  #code(): Word[] {
    const { text, dialect } = this;
    const start = this.#at + dialect.braces.length;
    const end = this.#hasOpenBrace
      ? -1
      : dialect.braces === "{"
        ? closingBrace(text, start)
        : text.indexOf("}}", start);
    this.#at = end < 0 ? start : end + dialect.braces.length;
    if (end >= 0) return [partOf(this.#word(start, end), 0)];
    this.#hasOpenBrace = true;
    this.#mistakes.push(start);
    return [];
  }

  #until(ending: string): void {
    const end = this.text.indexOf(ending, this.#at);
    if (end < 0) this.#mistakes.push(Math.min(this.#at, this.text.length - 1));
    this.#at = end < 0 ? this.text.length : end + ending.length;
  }

  #take(pattern: RegExp): Word {
    const start = this.#at;
    pattern.lastIndex = start;
    this.#at += pattern.exec(this.text)?.[0].length ?? 0;
    return this.#word(start, this.#at);
  }

  #word(start: number, end: number): Word {
    return { start, end, text: this.text.slice(start, end) };
  }
}

/** Where the JavaScript that starts at `from` meets a brace that it did not open, or -1. */
function closingBrace(text: string, from: number): number {
  const levels = ["{"];
  for (let at = from; ; ) {
    const inString = levels.at(-1) === "`";
    const pattern = inString ? TEMPLATE_STRING_TOKEN : CODE_TOKEN;
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (!found) return -1;
    const [token] = found;
    at = found.index + token.length;
    if (token === (inString ? "`" : "}")) levels.pop();
    else if (token === "{" || token === "${" || token === "`") levels.push(token);
    if (levels.length === 0) return found.index;
  }
}
