// Grammars trail their languages, so an error in a tree is either a mistake or a gap in the grammar. This file alone
// tells them apart. An error is a gap if the whole text parses once a few tokens there are read as a name or as blanks.
// Those tokens never hold half a pair of brackets or quotes, or the start of a definition, so what is unclosed stays so.
import type { Probe } from "./probe.ts";
import type { SyntaxTree } from "./syntax-tree.ts";

/** What a language says about the text around an error. */
export interface GapRules {
  /** Matches the words that a gap never takes in: those that start a definition, and keywords that act as brackets. */
  structure: RegExp;
  /** The characters that open and close a string. */
  quotes: string;
  /** Matches a comment. */
  comment: RegExp;
}

/** Text that the grammar cannot read, and what it is read as. */
export interface Gap {
  start: number;
  end: number;
  /** A name keeps its own text in the tree, so a word that was taken for a keyword loses nothing. */
  readAs: "name" | "blank";
  /** The token that the grammar could not take. */
  stop: number;
}

/** A text that needs more tries than this is in some other dialect. A long one gets fewer, as each costs more. */
const MAX_TRIES = 600;
const MAX_TRIED_CHARACTERS = 30_000_000;
/** How many tokens before the parser's stop a gap may start, and how many tokens or bracketed groups it may hold. */
const MAX_LOOK_BACK = 14;
const MAX_PARTS = 5;
const MAX_LENGTH = 1000;
/** The cost of a reading that is likely to turn a call or a list of type arguments into something else. */
const MISLEADING = 10;

const TOKEN = /[\p{ID_Continue}$]+|"""|'''|\n|\S/gu;
const WORD = /^[\p{ID_Continue}$]+$/u;
const OPENERS = "([{";
const CLOSERS = ")]}";
/** An operator or a comma with nothing after it, as in `f(a, b: )` and `x = ;`. */
const DANGLING = /(?:[=:,|&+-]|[^.]\.|=>|->)\s*$/;
const ENDS_A_PART = /^\s*(?:[)\]},;]|[:{] *\n)/;
/** A sentence, or the marker of a merge conflict. */
const NOT_CODE = /^\s*(?:[A-Z][a-z']*,?(?: [a-z']+){3}|[<=>]{7})/;

interface Token {
  start: number;
  end: number;
  text: string;
}

/** The gaps that account for every error in a tree, and the text with them filled. Nothing, if any is a mistake. */
export function findGaps(
  broken: SyntaxTree,
  rules: GapRules,
  openProbe: (text: string) => Probe,
): { gaps: Gap[]; text: string } | undefined {
  if (broken.errors.length > MAX_TRIES) return undefined;
  // Either count can be misled, by a regular expression or by the parser's recovery. Both are quicker than a search.
  if (unclosedBrackets(broken.text, rules) !== "" && unpaired(bracketsOf(broken)) !== "") return undefined;
  const probe = openProbe(broken.text);
  try {
    const gaps: Gap[] = [];
    let tries = Math.min(MAX_TRIES, MAX_TRIED_CHARACTERS / broken.text.length);
    for (let stop = probe.reach(); stop < Number.POSITIVE_INFINITY; ) {
      const { text } = probe;
      if (isMistake(text, stop, rules)) return undefined;
      const next = stop + text.slice(stop).search(/\S/);
      const enough = endOfLine(text, endOfLine(text, next) + 1);
      let best: { gap: Gap; reach: number } | undefined;
      for (const gap of candidates(text, next, rules)) {
        if (--tries < 0) return undefined;
        const reach = probe.reach(gap.start, standIn(gap));
        if (reach > Math.max(best?.reach ?? next + 1, gap.end)) best = { gap, reach };
        if (best && (best.reach > enough || isSameAgain(text, best))) break;
      }
      if (!best) return undefined;
      probe.keep(best.gap.start, standIn(best.gap));
      gaps.push(best.gap);
      stop = best.reach;
    }
    return { gaps, text: probe.text };
  } finally {
    probe.close();
  }
}

/** The brackets that lack their other half, outside strings and comments. */
export function unclosedBrackets(code: string, { quotes, comment }: GapRules): string {
  const strings = [...quotes].map((quote) => {
    const inside = "(?:\\\\[^]|[^\\\\])*?";
    return `${quote}{3}${inside}${quote}{3}|${quote}${quote === "`" ? inside : "(?:\\\\[^]|[^\\\\\\n])*?"}${quote}`;
  });
  return unpaired(code.replace(new RegExp([comment.source, "'\\\\?.'", ...strings].join("|"), "g"), ""));
}

function unpaired(code: string): string {
  const open: string[] = [];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    if (open.length > 0 && open.at(-1) === OPENERS[CLOSERS.indexOf(bracket)]) open.pop();
    else open.push(bracket);
  }
  return open.join("");
}

/** The keywords and punctuation of a tree, without those that the parser made up. */
function bracketsOf(tree: SyntaxTree): string {
  let text = "";
  for (let node = 0; node < tree.size; node++) {
    if (tree.isLeaf(node) && (tree.type(node) === "" || tree.type(node) === "ERROR")) text += tree.source(node);
  }
  return text;
}

/** New syntax adds something. Code that stops early, or is no code at all, is wrong in every version of a language. */
function isMistake(text: string, stop: number, rules: GapRules): boolean {
  const rest = text.slice(stop);
  if (rest.trim() === "") return true;
  if (ENDS_A_PART.test(rest) && DANGLING.test(text.slice(Math.max(0, stop - 2), stop))) return true;
  const next = stop + rest.search(/\S/);
  if (text.slice(stop, next).includes("\n") && !isInBrackets(text, stop, rules)) return true;
  const line = text.slice(text.lastIndexOf("\n", next) + 1, endOfLine(text, next));
  // JSX holds sentences, in which the grammar stops at a sign and not at a word.
  return NOT_CODE.test(line) && /[\w<=>]/.test(text.charAt(next));
}

function isInBrackets(text: string, offset: number, rules: GapRules): boolean {
  return unclosedBrackets(text.slice(0, offset), rules) !== "";
}

/** A gap that gets the parser to its own like, as the first `&` of `a=1&b=2&c=3` does, needs no better one. */
function isSameAgain(text: string, { gap, reach }: { gap: Gap; reach: number }): boolean {
  const code = text.slice(gap.start, gap.end);
  return (
    reach > gap.end + code.length && (text.endsWith(code, reach) || text.slice(reach).trimStart().startsWith(code))
  );
}

/** The readings to try where the grammar cannot take the token at `next`. Those that lose the least come first. */
function candidates(text: string, next: number, rules: GapRules): Gap[] {
  const from = Math.max(0, next - MAX_LENGTH);
  const window = text.slice(from, next + MAX_LENGTH);
  const spansOf = (pattern: RegExp): Token[] =>
    [...window.matchAll(new RegExp(pattern, "gmu"))].map(({ 0: found, index }) => ({
      start: from + index,
      end: from + index + found.length,
      text: found,
    }));
  const tokens = spansOf(TOKEN);
  const structure = spansOf(rules.structure);
  const at = tokens.findIndex(({ end }) => end > next);
  const found: { gap: Gap; cost: number }[] = [];
  const add = (start: number, end: number, readAs: Gap["readAs"], cost: number) =>
    found.push({ gap: { start, end, readAs, stop: next }, cost });
  for (let first = Math.max(0, at - MAX_LOOK_BACK); first <= at; first++) {
    const start = tokens[first]?.start ?? 0;
    for (const [parts, last] of endsOfParts(tokens, first, rules.quotes).entries()) {
      const end = tokens[last]?.end ?? 0;
      if (structure.some((word) => word.start < end && word.end > start)) break;
      // The end of an earlier line is where its writer broke off, as in `self.` or `if a`.
      if (end <= next && tokens[last + 1]?.text === "\n") break;
      const code = text.slice(start, end);
      const isMisleading = code.startsWith("(") || code.split("<").length !== code.split(">").length;
      const cost = parts + (last - first) / 4 + Math.max(0, at - last) / 4 + (isMisleading ? MISLEADING : 0);
      const isApart = !WORD.test(text.charAt(start - 1)) && !WORD.test(text.charAt(end));
      if (isApart) add(start, end, "name", cost - (WORD.test(code) ? 2 : 0));
      add(start, end, "blank", cost);
    }
  }
  // Where indentation counts, a grammar can mistake a line in brackets for the end of a block.
  const breaks = spansOf(new RegExp(`(?:(?: (?:${rules.comment.source}))?\\n\\s*(?:${rules.comment.source})?)+`));
  const near = breaks.find(({ start, end }) => end >= next && text.slice(next, start).trim() === "");
  if (near && isInBrackets(text, near.start, rules)) add(near.start, near.end, "blank", -3);
  return found.sort((a, b) => a.cost - b.cost).map(({ gap }) => gap);
}

/** The last token of each part from `first` to the end of its line. A part is a token, a string or a bracketed group. */
function endsOfParts(tokens: Token[], first: number, quotes: string): number[] {
  const ends: number[] = [];
  const closers: string[] = [];
  for (let at = first; at < tokens.length && ends.length < MAX_PARTS; at++) {
    const text = tokens[at]?.text ?? "";
    const awaited = closers.at(-1);
    if (text === "\n") break;
    if (text === awaited) closers.pop();
    else if (awaited !== undefined && quotes.includes(awaited.charAt(0))) at += Number(text === "\\");
    else if (quotes.includes(text.charAt(0))) closers.push(text);
    else if (OPENERS.includes(text)) closers.push(CLOSERS.charAt(OPENERS.indexOf(text)));
    else if (CLOSERS.includes(text)) break;
    if (closers.length === 0) ends.push(at);
  }
  return ends;
}

function standIn({ start, end, readAs }: Gap): string {
  return (readAs === "name" ? "x" : " ").repeat(end - start);
}

function endOfLine(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}
