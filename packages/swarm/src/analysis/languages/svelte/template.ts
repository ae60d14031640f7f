// The scripts of a .svelte file, and what the blocks and attributes in its markup do.
import {
  type Attribute,
  attributeOf,
  type Dialect,
  partOf,
  scanMarkup,
  type Tag,
  type Word,
} from "../components/markup.ts";
import { type ComponentTag, isReadable, type Part, type Template } from "../components/template.ts";

const SVELTE: Dialect = {
  braces: "{",
  isRaw: ({ name }) => /^(script|style)$/.test(name.text),
  closesWithParent: true,
};

const NAME = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const STRING_OR_BRACKET = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[()[\]{}]/gs;

/** An element, or a block such as `{#if}`, that has yet to be closed. */
interface Level {
  block?: Word;
  tag?: ComponentTag;
  /** How many scopes end with it. */
  scopes: number;
}

export function readSvelteTemplate(text: string): Template {
  const { tokens, mistakes } = scanMarkup(text, SVELTE);
  const reader = new Reader({ scripts: [], parts: [], mistakes });
  for (const token of tokens) {
    if (token.kind === "open") reader.open(token);
    else if (token.kind === "close") reader.close(token.name);
    else if (token.kind === "code") reader.code(token.code);
    else reader.give("children");
  }
  return reader.finish();
}

class Reader {
  readonly #levels: Level[] = [];
  readonly #parts: Part[];

  constructor(private readonly template: Template) {
    this.#parts = template.parts;
  }

  open(element: Tag): void {
    const { name, raw } = element;
    if (raw && name.text === "script" && this.#levels.length === 0) {
      const isInstance = !attributeOf(element, "module") && attributeOf(element, "context")?.value?.text !== "module";
      if (isReadable(element)) this.template.scripts.push({ start: raw.start, end: raw.end, tag: element, isInstance });
      else this.template.unreadAt ??= element.start;
      return;
    }
    this.give(attributeOf(element, "slot")?.value?.text ?? "children");
    const tag: ComponentTag = { kind: "tag", at: name, names: [name.text], props: [], getsMore: "no" };
    const isComponent = /^[A-Z]|\./.test(name.text);
    const level: Level = { tag: isComponent ? tag : undefined, scopes: 0 };
    const slotNames = element.attributes.filter((attribute) => attribute.name.text.startsWith("let:"));
    const bindSlotNames = () => {
      if (isComponent || slotNames.length > 0 || name.text === "svelte:fragment") this.#enter(level);
      for (const { name, codes } of slotNames) this.#add("pattern", codes[0] ?? partOf(name, "let:".length));
    };
    // An element that fills a named slot sees that slot's names itself.
    const fillsSlot = Boolean(attributeOf(element, "slot"));
    if (fillsSlot) bindSlotNames();
    for (const attribute of element.attributes) if (!slotNames.includes(attribute)) this.#attribute(attribute, tag);
    if (isComponent) this.#parts.push(tag);
    if (!fillsSlot) bindSlotNames();
    if (element.isEmpty || raw) this.#leave(level);
    else this.#levels.push(level);
  }

  close(name: Word): void {
    const level = this.#levels.findLastIndex(({ block }) => !block);
    if (level < 0) return;
    const { tag } = this.#levels[level] ?? {};
    if (tag) tag.closedAt = name;
    this.#closeDownTo(level);
  }

  code(code: Word): void {
    const [keyword = ""] = /^(?:[#:@]\w+|\/\w+$|(?:const|let)(?=\s))/.exec(code.text) ?? [];
    const rest = partOf(code, keyword.length);
    if (keyword.startsWith("/")) this.#closeBlock(code);
    else if (keyword === "#snippet") this.#snippet(code, rest);
    else this.#clause(code, keyword, rest);
  }

  /** The opening or a branch of a block, or else a lone expression or declaration. */
  #clause(code: Word, keyword: string, rest: Word): void {
    if (!/const|let/.test(keyword)) this.give("children");
    if (keyword.startsWith("#")) this.#levels.push({ block: code, scopes: 0 });
    const level = this.#levels.at(-1) ?? { scopes: 0 };
    if (keyword.startsWith(":")) this.#leave(level);

    if (keyword === "#each") this.#each(rest, level);
    else if (keyword === "#await") {
      const [promise, value] = splitAt(rest, /\s(?:then|catch)(?![\w$])/g);
      this.#add("expression", promise);
      this.#enter(level);
      this.#add("pattern", value);
    } else {
      if (/^[#:]/.test(keyword)) this.#enter(level);
      if (/then|catch|const|let/.test(keyword)) this.#add("pattern", rest);
      else
        this.#add("expression", keyword === ":else" && rest.text.startsWith("if") ? partOf(rest, "if".length) : rest);
    }
  }

  /** Notes that the component around this place gets a prop from what it holds. */
  give(name: string, at?: Word): void {
    const props = this.#levels.at(-1)?.tag?.props;
    if (!props?.some((prop) => prop.name === name)) props?.push({ name, at });
  }

  finish(): Template {
    this.#closeDownTo(0);
    return this.template;
  }

  #attribute({ name, value, codes }: Attribute, tag: ComponentTag): void {
    const [code] = codes;
    if (!name.text && code) {
      const prefix = /^(\.\.\.|@attach)?/.exec(code.text)?.[0] ?? "";
      if (prefix === "...") tag.getsMore = "yes";
      if (NAME.test(code.text)) this.#shorthand(code, tag);
      else this.#add("expression", partOf(code, prefix.length));
      return;
    }
    for (const each of codes) this.#add("expression", each);
    const [whole = "", directive, argument = ""] = /^(\w+):([^|]*)/.exec(name.text) ?? [];
    const at = directive ? partOf(name, whole.length - argument.length, whole.length) : name;
    if (/^(use|transition|in|out|animate)$/.test(directive ?? "")) {
      if (argument.split(".").every((word) => NAME.test(word))) this.#add("expression", at);
    } else if (!value && /^(bind|class|style)$/.test(directive ?? "") && NAME.test(argument)) this.#shorthand(at, tag);
    else if ((!directive || directive === "bind") && !/^(this|slot|--.*)$/.test(at.text))
      tag.props.push({ name: at.text, at });
  }

  #shorthand(at: Word, tag: ComponentTag): void {
    tag.props.push({ name: at.text, at, isShorthand: true });
    this.#parts.push({ kind: "variable", at, name: at.text, isShorthand: true });
  }

  /** `items as item, index (key)`, of which all but the first may be left out. */
  #each(head: Word, level: Level): void {
    const [list, names] = splitAt(head, /\sas\s(?!const\b)/g);
    const [items, index] = names ? [list] : splitAt(list, /,/g);
    const rest = names ?? index;
    const [pattern, key] = rest ? splitAt(rest, /(?=\()/g) : [];
    if (pattern && names) {
      this.#parts.push({ kind: "pattern", code: pattern, items });
      level.scopes++;
    } else {
      this.#add("expression", items);
      this.#enter(level);
      this.#add("pattern", pattern);
    }
    this.#add("expression", key);
  }

  /** `name<T>(parameters)`. Directly inside a component's tag, it is a prop. */
  #snippet(block: Word, head: Word): void {
    const name = partOf(head, 0, head.text.search(/[^\p{ID_Continue}$]|$/u));
    this.give(name.text, name);
    this.#parts.push({ kind: "local", name: name.text });
    const level = { block, scopes: 0 };
    this.#levels.push(level);
    this.#enter(level);
    const [, list] = splitAt(head, /(?=\()/g);
    this.#add("pattern", list && partOf(list, 1, -1));
  }

  #closeBlock(code: Word): void {
    const level = this.#levels.findLastIndex(({ block }) => block?.text.startsWith(`#${code.text.slice(1)}`));
    if (level < 0) this.template.mistakes.push(code.start);
    else {
      delete this.#levels[level]?.block;
      this.#closeDownTo(level);
    }
  }

  #closeDownTo(depth: number): void {
    for (const level of this.#levels.splice(depth)) {
      if (level.block) this.template.mistakes.push(level.block.start);
      this.#leave(level);
    }
  }

  #add(kind: "expression" | "pattern", code: Word | undefined): void {
    if (code?.text && !/^(\/\/.*|\/\*((?!\*\/)[\s\S])*\*\/)$/.test(code.text)) this.#parts.push({ kind, code });
  }

  #enter(level: Level): void {
    this.#parts.push({ kind: "enter" });
    level.scopes++;
  }

  #leave(level: Level): void {
    for (; level.scopes > 0; level.scopes--) this.#parts.push({ kind: "leave" });
  }
}

/** The code on either side of the last `separator` that stands outside all brackets and strings. */
function splitAt(code: Word, separator: RegExp): [before: Word, after?: Word] {
  let [depth, from, outside] = [0, 0, ""];
  for (const { 0: token, index } of code.text.matchAll(STRING_OR_BRACKET)) {
    const between = code.text.slice(from, index);
    outside +=
      depth === 0 ? between + token.charAt(0).padEnd(token.length, "_") : "_".repeat(between.length + token.length);
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    from = index + token.length;
  }
  const found = [...(outside + code.text.slice(from)).matchAll(separator)].at(-1);
  return found ? [partOf(code, 0, found.index), partOf(code, found.index + found[0].length)] : [code];
}
