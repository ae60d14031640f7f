// The blocks of a .vue file, and what the directives in its template do.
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
import { camelCase, pascalCase } from "../markup-names.ts";

const VUE: Dialect = {
  braces: "{{",
  isRaw: (tag, depth) => (depth === 0 ? !isHtmlTemplate(tag) : /^(script|style)$/.test(tag.name.text)),
  closesWithParent: false,
};

/** `v-name:argument.modifiers`, and the short forms of `v-bind`, `v-on` and `v-slot`. */
const DIRECTIVE = /^(v-[\w-]+:?|[:.@#])(\[[^\]]*\]|[^.]*)/;
const SHORT_FORMS: Record<string, string> = { ":": "bind", ".": "bind", "@": "on", "#": "slot" };
const BUILT_IN = /^(bind|on|slot|for|model|if|else|else-if|show|text|html|once|memo|pre|cloak)$/;
/** The names of the elements that a script's variable may well have too. Any other tag may be a component. */
const ELEMENT =
  /^(a|abbr|address|article|aside|audio|b|blockquote|br|button|canvas|caption|circle|code|col|component|data|dd|details|dialog|div|dl|dt|em|embed|fieldset|figure|filter|footer|form|g|h\d|header|hr|i|iframe|image|img|input|label|legend|li|line|link|main|map|mark|mask|menu|meter|nav|object|ol|option|output|p|path|pattern|picture|polygon|pre|progress|rect|search|section|select|slot|small|source|span|stop|strong|style|summary|svg|switch|symbol|table|tbody|td|template|text|textarea|th|thead|time|title|tr|track|ul|use|video|view)$/;
const BUILT_IN_COMPONENT = /^(Router(Link|View)|Transition(Group)?|KeepAlive|Teleport|Suspense)$/;
/** Attributes fall through these to what they hold. */
const WRAPPER = /^(template|transition|keep-?alive|suspense)$/i;

export function readVueTemplate(text: string): Template {
  const { tokens, mistakes } = scanMarkup(text, VUE);
  const template: Template = { scripts: [], parts: [], mistakes };
  const inherits = !/\binheritAttrs:\s*false\b/.test(text);
  const open: { tag?: ComponentTag; scopes: number; wrapsRoot: boolean; isVerbatim: boolean }[] = [];
  const close = (scopes: number) =>
    template.parts.push(...Array.from({ length: scopes }, (): Part => ({ kind: "leave" })));
  for (const token of tokens) {
    const parent = open.at(-1);
    if (token.kind === "close") {
      if (parent?.tag) parent.tag.closedAt = token.name;
      close(open.pop()?.scopes ?? 0);
    }
    if (token.kind === "code" && parent && !parent.isVerbatim)
      template.parts.push({ kind: "expression", code: token.code });
    if (token.kind !== "open") continue;
    if (!parent) readBlock(token, template);
    const isVerbatim = Boolean(parent?.isVerbatim || attributeOf(token, "v-pre"));
    const { tag, scopes = 0 } =
      parent && !isVerbatim ? readElement(token, parent.wrapsRoot && inherits, template.parts) : {};
    const wrapsRoot = (parent?.wrapsRoot ?? true) && WRAPPER.test(token.name.text);
    if (token.isEmpty || token.raw) close(scopes);
    else open.push({ tag, scopes, wrapsRoot, isVerbatim });
  }
  return template;
}

function isHtmlTemplate(tag: Tag): boolean {
  return tag.name.text === "template" && (attributeOf(tag, "lang")?.value?.text || "html") === "html";
}

function readBlock(tag: Tag, template: Template): void {
  const { raw, name } = tag;
  if (name.text === "script" && raw && isReadable(tag)) {
    template.scripts.push({ start: raw.start, end: raw.end, tag, isInstance: Boolean(attributeOf(tag, "setup")) });
  } else if (raw && /^(script|template)$/.test(name.text)) template.unreadAt ??= tag.start;
  else if (raw && name.text === "style") {
    for (const { index, 0: whole, 1: code = "" } of raw.text.matchAll(/v-bind\(\s*["']?([\w$.]+)(?=["']?\s*\))/g)) {
      template.parts.push({
        kind: "expression",
        code: partOf(raw, index + whole.length - code.length, index + whole.length),
      });
    }
  }
}

/** `scopes` counts those that it has opened. A root gets whatever attributes its own component is given. */
function readElement(element: Tag, isRoot: boolean, parts: Part[]): { tag?: ComponentTag; scopes?: number } {
  const { name, attributes } = element;
  const names = [...new Set([name.text, camelCase(name.text), pascalCase(name.text)])];
  const tag: ComponentTag = { kind: "tag", at: name, names, props: [], getsMore: isRoot ? "maybe" : "no" };
  tag.isBuiltIn = BUILT_IN_COMPONENT.test(pascalCase(name.text));
  let scopes = 0;
  const bind = (code: Word | undefined, items?: Word) => {
    if (!code) return;
    parts.push(items ? { kind: "pattern", code, items } : { kind: "enter" });
    if (!items) parts.push({ kind: "pattern", code });
    scopes++;
  };
  bind(...loopOf(attributeOf(element, "v-for")?.value));
  bind(
    (attributeOf(element, "slot-scope") ?? (name.text === "template" ? attributeOf(element, "scope") : undefined))
      ?.value,
  );
  for (const attribute of attributes) readAttribute(attribute, tag, parts);
  if (!ELEMENT.test(name.text)) parts.push(tag);
  // Only what the element holds sees its slot's names.
  bind(attributes.find((attribute) => /^(#|v-slot\b)/.test(attribute.name.text))?.value);
  return { tag, scopes };
}

/** The two sides of `(item, index) in items`. */
function loopOf(value: Word | undefined): [pattern: Word | undefined, items?: Word] {
  const keyword = value && /(?<=[\s)}\]])(?:in|of)\s/.exec(value.text);
  if (!value || !keyword) return [undefined];
  const left = partOf(value, 0, keyword.index);
  return [
    /^\([\s\S]*\)$/.test(left.text) ? partOf(left, 1, -1) : left,
    partOf(value, keyword.index + keyword[0].length),
  ];
}

function readAttribute({ name, value: written }: Attribute, tag: ComponentTag, parts: Part[]): void {
  const value = written?.text.trim() ? partOf(written, 0) : undefined;
  const [whole, prefix, argument = ""] = DIRECTIVE.exec(name.text) ?? [];
  if (whole === undefined || prefix === undefined) {
    if (name.text !== "ref") tag.props.push({ name: camelCase(name.text), at: name });
    // It fills the variable of that name, if there is one.
    else if (value && /^[\w$]+$/.test(value.text))
      parts.push({ kind: "variable", at: value, name: value.text, isDoubtful: true });
    return;
  }
  const directive = SHORT_FORMS[prefix] ?? prefix.slice("v-".length).replace(/:$/, "");
  const at = partOf(name, prefix.length, whole.length);
  const isComputed = argument.startsWith("[");
  if (isComputed) parts.push({ kind: "expression", code: partOf(at, 1, -1) });
  if (directive === "for" || directive === "slot") return;
  if (value) {
    const isStatements = directive === "on" && !/^(\{|(async\s+)?function\b)/.test(value.text);
    parts.push({ kind: isStatements ? "statements" : "expression", code: value });
  }

  const prop = camelCase(argument);
  if (!BUILT_IN.test(directive)) {
    const own = partOf(name, 0, "v-".length + directive.length);
    parts.push({ kind: "variable", at: own, name: camelCase(own.text), isDoubtful: true });
  } else if (!/^(bind|model|on)$/.test(directive)) return;
  else if (isComputed || (!argument && directive !== "model")) tag.getsMore = "yes";
  else if (directive === "on") tag.props.push({ name: `on${pascalCase(argument)}` });
  // Vue 2 calls it `value`.
  else if (!argument) tag.props.push({ name: "modelValue", at: partOf(name, 0, prefix.length) }, { name: "value" });
  else {
    const isShorthand = !written && directive === "bind";
    if (!/^(key|ref)$/.test(prop)) tag.props.push({ name: prop, at, isShorthand });
    if (isShorthand) parts.push({ kind: "variable", at, name: prop, isShorthand });
  }
}
