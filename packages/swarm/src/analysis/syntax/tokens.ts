import type { Node, SyntaxTree, Vocabulary } from "./syntax-tree.ts";

/** What a formatter may change in a language, by node type. Parentheses, commas and semicolons never count. */
export interface TokenRules {
  /** Nodes whose extent carries meaning, and so stands in for the parentheses: operators, calls and blocks. */
  groups: string[];
  /** String literals. Their quotes do not count. */
  strings: string[];
  /** The text inside a string. */
  contents: string[];
  numbers: string[];
  /** For a grammar whose node types are not listed here: the role of each named one. */
  otherwise?(type: string): Role;
  /** Nodes for which `roleOf` decides, with `""` for keywords and punctuation. */
  special: string[];
  roleOf(tree: SyntaxTree, node: Node): Role | undefined;
}

export const Role = {
  plain: 0,
  group: 1,
  string: 2,
  content: 3,
  number: 4,
  comment: 5,
  /** Text that is wrapped or indented freely, such as a docstring. */
  prose: 6,
  /** The node and all inside it. */
  ignored: 7,
  /** A quoted name that means the same without its quotes. */
  unquoted: 8,
  /** Letters in any case, such as a string's prefix. */
  letters: 9,
  /** A string on one line with nothing but text between its two quotes. */
  quoted: 10,
  /** A list of names that a formatter sorts. */
  unordered: 11,
  /** A string whose every character counts, its quotes too. */
  verbatim: 12,
} as const;
export type Role = (typeof Role)[keyof typeof Role];

/** A token is a hash whose two low bits give its class. */
export const CLASS = 3;
export const CODE = 0;
export const COMMENT = 1;
const OPEN = 0x2545f492;
const CLOSE = 0x61c88646;

const SPECIAL = 16;
const SEED = 0x811c9dc5 | 0;
const PRIME = 0x01000193;

/** A file as a formatter cannot change it. A node's tokens are those from `first[node]` up to `last[node]`. */
export interface Tokens {
  values: Int32Array;
  first: Int32Array;
  last: Int32Array;
  /** The ranges of the string literals that span lines. */
  strings: [start: number, end: number][];
}

export function createTokenizer(rules: TokenRules, vocabulary: Vocabulary): (tree: SyntaxTree) => Tokens {
  const roles = Uint8Array.from(vocabulary.types, (type) => {
    const special = rules.special.includes(type) ? SPECIAL : 0;
    if (type.endsWith("comment")) return Role.comment | special;
    if (type && rules.otherwise) return rules.otherwise(type) | special;
    if (rules.groups.includes(type)) return Role.group | special;
    if (rules.strings.includes(type)) return Role.string | special;
    if (rules.contents.includes(type)) return Role.content | special;
    return (rules.numbers.includes(type) ? Role.number : Role.plain) | special;
  });
  return (tree) => tokenize(tree, rules, roles);
}

function tokenize(tree: SyntaxTree, rules: TokenRules, roles: Uint8Array): Tokens {
  const { text, size, symbols, starts, ends, after, parents } = tree;
  const values = new Int32Array(2 * size + (text.length >> 1) + 1);
  const first = new Int32Array(size);
  const last = new Int32Array(size);
  const grouped = new Uint8Array(size);
  const strings: Tokens["strings"] = [];
  let count = 0;
  let lineEnd = -1;

  for (let node = 0; node < size; ) {
    const start = starts[node] ?? 0;
    const end = ends[node] ?? 0;
    const next = after[node] ?? size;
    let role = roles[symbols[node] ?? 0] ?? 0;
    if (role & SPECIAL) role = rules.roleOf(tree, node) ?? role - SPECIAL;
    first[node] = count;

    if (role === Role.string || role === Role.verbatim) {
      if (lineEnd < start) lineEnd = text.indexOf("\n", start) >>> 0;
      if (lineEnd < end && start >= (strings.at(-1)?.[1] ?? 0)) strings.push([start, end]);
    }
    if (role <= Role.string && next > node + 1) {
      if (role !== Role.plain) {
        grouped[node] = 1;
        values[count++] = OPEN;
      }
      node++;
      continue;
    }

    if (role <= Role.string) {
      if (end > start && !isLayout(text, start, end)) values[count++] = hashText(text, start, end);
    } else if (role === Role.comment) count = addWords(text, start, end, values, count);
    else if (role === Role.prose) count = addProse(text, start, end, values, count);
    else if (role === Role.content) count = addContent(text, start, end, values, count);
    else if (role === Role.verbatim) values[count++] = hashText(text, start, end);
    else if (role === Role.quoted) {
      values[count] = OPEN;
      count = addContent(text, start + 1, end - 1, values, count + 1);
    } else if (role === Role.unquoted) values[count++] = hashText(text, start + 1, end - 1);
    else if (role !== Role.ignored) {
      const normal = normalise(text.slice(start, end), role);
      if (normal) values[count++] = hashText(normal, 0, normal.length);
    }
    last[node] = count;
    // A rule may ask for the tokens of a node that was not entered.
    for (let inner = node + 1; inner < next; inner++) first[inner] = last[inner] = count;

    for (let up = parents[node] ?? -1; up >= 0 && after[up] === next; up = parents[up] ?? -1) {
      if (grouped[up]) values[count++] = CLOSE;
      last[up] = count;
    }
    node = next;
  }
  return { values, first, last, strings };
}

/** A short hash of a node's code, without its comments. */
export function hashNode({ values, first, last }: Tokens, node: Node): number {
  let hash = SEED;
  for (let at = first[node] ?? 0, end = last[node] ?? 0; at < end; at++) {
    const token = values[at] ?? 0;
    if ((token & CLASS) !== COMMENT) hash = Math.imul(hash ^ token ^ (hash >>> 15), PRIME);
  }
  return (hash ^ (hash >>> 24)) & 0xffffff;
}

export function hashText(text: string, start: number, end: number): number {
  let hash = SEED;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), PRIME);
  return finish(hash);
}

function finish(hash: number): number {
  return (hash ^ (hash << 13)) & ~CLASS;
}

function isLayout(text: string, start: number, end: number): boolean {
  if (end - start > 1) return false;
  const code = text.charCodeAt(start);
  // One of ( ) , ; " ' and a line end.
  return code === 40 || code === 41 || code === 44 || code === 59 || code === 34 || code === 39 || code === 10;
}

/** One token for each word, so that wrapping a comment changes nothing. */
function addWords(text: string, start: number, end: number, values: Int32Array, from: number): number {
  let count = from;
  let hash = SEED;
  for (let at = start; at <= end; at++) {
    const code = at < end ? text.charCodeAt(at) : 32;
    const lower = code | 32;
    if ((lower >= 97 && lower <= 122) || (code >= 48 && code <= 57) || code > 127) hash = Math.imul(hash ^ code, PRIME);
    else if (hash !== SEED) {
      values[count++] = finish(hash) | COMMENT;
      hash = SEED;
    }
  }
  return count;
}

/** Leaves out the backslash before a quote, which comes and goes with the style of quotes. */
function addContent(text: string, start: number, end: number, values: Int32Array, count: number): number {
  let hash = SEED;
  for (let at = start; at < end; at++) {
    let code = text.charCodeAt(at);
    if (code === 92 && at + 1 < end) {
      code = text.charCodeAt(++at);
      if (code !== 34 && code !== 39) hash = Math.imul(hash ^ 92, PRIME);
    }
    hash = Math.imul(hash ^ code, PRIME);
  }
  values[count] = finish(hash);
  return count + 1;
}

function addProse(text: string, start: number, end: number, values: Int32Array, count: number): number {
  let hash = SEED;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code > 32 && code !== 92) hash = Math.imul(hash ^ code, PRIME);
  }
  if (hash === SEED) return count;
  values[count] = finish(hash);
  return count + 1;
}

function normalise(text: string, role: number): string {
  if (role === Role.unordered) return String(text.match(/[^\s,;:(){}]+/g)?.sort());
  if (role === Role.letters) return [...text.toLowerCase().replace(/[^a-tv-z]/g, "")].sort().join("");
  if (text.length === 1) return text;
  const lower = text.toLowerCase();
  if (lower.startsWith("0x")) return lower;
  // `.50`, `0.5` and `0.5e+0` differ only as a formatter makes them.
  return lower
    .replace(/^\./, "0.")
    .replace(/(\.\d*?)0+(?!\d)/, "$1")
    .replace("e+", "e");
}
