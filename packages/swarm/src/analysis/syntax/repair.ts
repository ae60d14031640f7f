// A half-typed function can make the parser lose the rest of its file. Indentation still shows where each function
// is, so those that do not parse alone are swapped for empty ones, and the file is read again.
import type { FunctionHead } from "./rules.ts";
import type { SyntaxTree } from "./syntax-tree.ts";

/** A file with more broken functions than this is not being typed: it is in some other dialect. */
const MAX_BROKEN = 8;
/** These two bound how often any one line is parsed again. */
const MAX_DEPTH = 3;
const MAX_ENDS = 6;

/** A function that does not parse. Its text is left out from `cut`: the end of its head if that is whole, else of its name. */
export interface Damage {
  nameEnd: number;
  cut: number;
  end: number;
  ending: string;
}

export interface Repair {
  /** Over the original text, in which each broken function is a head that reaches to the function's end. */
  tree: SyntaxTree;
  damages: Damage[];
}

interface Line {
  start: number;
  indent: number;
  /** Without its indent. */
  text: string;
}

const CLOSER = /^([)\]}>{]|(end|where)\b)/;
/** The part of a `FunctionHead.ending` that a whole head makes needless. */
const EMPTY_HEAD = /^.*\(\)(?::| => \{| \{)?/;
const COMMENT = /^(#(?![[\w])|\/\/|--)/;

export function repair(
  broken: SyntaxTree,
  heads: FunctionHead[],
  parse: (text: string) => SyntaxTree,
): Repair | undefined {
  const { text } = broken;
  const lines = [...text.matchAll(/^([ \t]*)(\S.*)/gm)].map(
    ({ index, 1: indent = "", 2: rest = "" }): Line => ({ start: index, indent: indent.length, text: rest.trimEnd() }),
  );
  const isQuoted = quotedBefore(broken);
  const endOf = (at: number) => (lines[at]?.start ?? 0) + (lines[at]?.indent ?? 0) + (lines[at]?.text.length ?? 0);

  /** The broken functions among some lines. One that is whole once those inside it are mended is not broken. */
  function findDamages(first: number, last: number, depth: number): Damage[] {
    const damages: Damage[] = [];
    const above: Line[] = [];
    for (let at = first; at <= last && damages.length <= MAX_BROKEN; at++) {
      const line = lines[at];
      // After an unclosed quote, the parser has strings and code the wrong way round.
      if (!line || CLOSER.test(line.text) || (damages.length === 0 && isQuoted(line.start))) continue;
      while ((above.at(-1)?.indent ?? -1) >= line.indent) above.pop();
      const head = heads.find((each) => each.pattern.test(line.text) && suits(each, line, above.at(-1)));
      above.push(line);
      if (!head) continue;

      const [before = "", after = ""] = line.indent > 0 ? (head.around ?? []) : [];
      const parses = (end: number, inner: Damage[] = []) =>
        parse(`${before}${mend(text, inner, line.start, endOf(end))}${after}\n`).errors.length === 0;
      const start = at;
      const ends = lastLinesOf(lines, start, heads, () => false);
      const whole = [...new Set([...ends, ...lastLinesOf(lines, start, heads, isQuoted)])].find((end) => parses(end));
      at = whole ?? ends[0] ?? start;
      if (whole !== undefined) continue;

      const inner = depth < MAX_DEPTH ? findDamages(start + 1, at, depth + 1) : [];
      const nameEnd = line.start + line.indent + (head.pattern.exec(line.text)?.[0].length ?? 0);
      // Lines in brackets need not be indented, so the last of them may reach further than it seems to.
      const stretched = inner.map((damage) => (damage === inner.at(-1) ? { ...damage, end: endOf(at) } : damage));
      const enough = inner.length > 0 ? [inner, stretched].find((choice) => parses(at, choice)) : undefined;
      const nameOnly: Damage = { nameEnd, cut: nameEnd, end: endOf(at), ending: head.ending };
      const withHead = () =>
        headEnds(lines, start, at)
          .map((line): Damage => ({ ...nameOnly, cut: endOf(line), ending: head.ending.replace(EMPTY_HEAD, "") }))
          .find((damage) => damage.cut < damage.end && parses(at, [damage]));
      damages.push(...(enough ?? [withHead() ?? nameOnly]));
    }
    return damages;
  }

  const damages = findDamages(0, lines.length - 1, 0);
  if (damages.length === 0 || damages.length > MAX_BROKEN) return undefined;
  const tree = parse(mend(text, damages, 0, text.length));
  tree.moveTo(text, (offset) => originalOffset(offset, damages));
  return { tree, damages };
}

/** The first few lines of a function that end as a head does. */
function headEnds(lines: Line[], first: number, last: number): number[] {
  const ends = lines.slice(first, last).flatMap(({ text }, index) => (/[{:)]$/.test(text) ? first + index : []));
  return ends.slice(0, 2);
}

function mend(text: string, damages: Damage[], start: number, stop: number): string {
  let mended = "";
  let from = start;
  for (const { cut, end, ending } of damages) {
    mended += text.slice(from, cut) + ending;
    from = end;
  }
  return mended + text.slice(from, stop);
}

function suits({ inside, topLevelOnly }: FunctionHead, line: Line, parent: Line | undefined): boolean {
  return inside ? inside.test(parent?.text ?? "") : !(topLevelOnly && line.indent > 0);
}

/**
 * Where a function may end. It goes on while its lines are indented, or close something at its own level. A string
 * in it may hold lines that are not indented, so the next such places before another function are candidates too.
 */
function lastLinesOf(
  lines: Line[],
  first: number,
  heads: FunctionHead[],
  isQuoted: (offset: number) => boolean,
): number[] {
  const level = lines[first]?.indent ?? 0;
  const ends = new Set<number>();
  let last = first;
  for (let at = first + 1; at < lines.length; at++) {
    const { start = 0, indent = 0, text = "" } = lines[at] ?? {};
    if (indent > level || isQuoted(start) || (indent === level && CLOSER.test(text))) last = at;
    else if (!COMMENT.test(text)) {
      ends.add(last);
      if (ends.size >= MAX_ENDS || heads.some(({ pattern }) => pattern.test(text))) break;
    }
  }
  return [...ends.add(last)];
}

/** Whether an offset lies inside a string or comment that spans lines, as far as the parser could tell. */
function quotedBefore(tree: SyntaxTree): (offset: number) => boolean {
  const quoted = new Uint8Array(tree.text.length + 1);
  for (let node = 0; node < tree.size; node++) {
    if (!/^((template_)?string|\w*string_literal|(block_)?comment)$/.test(tree.type(node))) continue;
    if (!tree.errors.some((error) => error >= node && error < tree.skip(node))) {
      quoted.fill(1, tree.start(node) + 1, tree.end(node));
    }
  }
  return (offset) => quoted[offset] === 1;
}

/** What was put in has no width in the original, and lies at the end of what it replaced. */
function originalOffset(offset: number, damages: Damage[]): number {
  let shifted = offset;
  for (const { cut, end, ending } of damages) {
    if (shifted <= cut) break;
    if (shifted <= cut + ending.length) return end;
    shifted += end - cut - ending.length;
  }
  return shifted;
}
