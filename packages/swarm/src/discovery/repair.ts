// A half-typed function can make the parser lose the rest of its file. Indentation still shows where each function
// is, so those that do not parse alone are swapped for empty ones, and the file is read again.
import type { FunctionHead } from "./rules.ts";
import type { SyntaxTree } from "./syntax-tree.ts";

/** A file with more broken functions than this is not being typed: it is in some other dialect. */
const MAX_BROKEN = 8;

/** A function that does not parse. Its text from the end of its name is left out. */
export interface Damage {
  nameEnd: number;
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
  const damages: Damage[] = [];
  const above: Line[] = [];

  for (let at = 0; at < lines.length && damages.length <= MAX_BROKEN; at++) {
    const line = lines[at];
    if (!line || isQuoted(line.start)) continue;
    while ((above.at(-1)?.indent ?? -1) >= line.indent) above.pop();
    const head = heads.find((each) => each.pattern.test(line.text) && suits(each, above.at(-1)));
    above.push(line);
    if (!head) continue;

    at = lastLineOf(lines, at, isQuoted);
    const last = lines[at] ?? line;
    const end = last.start + last.indent + last.text.length;
    const [before = "", after = ""] = line.indent > 0 ? (head.around ?? []) : [];
    if (parse(`${before}${text.slice(line.start, end)}${after}\n`).errors.length === 0) continue;
    const nameEnd = line.start + line.indent + (head.pattern.exec(line.text)?.[0].length ?? 0);
    damages.push({ nameEnd, end, ending: head.ending });
  }
  if (damages.length === 0 || damages.length > MAX_BROKEN) return undefined;

  const mended = damages.reduceRight(
    (all, { nameEnd, end, ending }) => all.slice(0, nameEnd) + ending + all.slice(end),
    text,
  );
  const tree = parse(mended);
  tree.moveTo(text, (offset) => originalOffset(offset, damages));
  return { tree, damages };
}

function suits({ inside, topLevelOnly }: FunctionHead, parent: Line | undefined): boolean {
  return inside ? inside.test(parent?.text ?? "") : !(topLevelOnly && parent);
}

/** A function goes on while its lines are indented, or close a bracket or a block at its own level. */
function lastLineOf(lines: Line[], first: number, isQuoted: (offset: number) => boolean): number {
  const level = lines[first]?.indent ?? 0;
  let last = first;
  for (let at = first + 1; at < lines.length; at++) {
    const { start = 0, indent = 0, text = "" } = lines[at] ?? {};
    if (indent > level || isQuoted(start) || (indent === level && /^([)\]}>{]|(end|where)\b)/.test(text))) last = at;
    else if (!/^(#(?![[\w])|\/\/|--)/.test(text)) break;
  }
  return last;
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
  for (const { nameEnd, end, ending } of damages) {
    if (shifted <= nameEnd) break;
    if (shifted <= nameEnd + ending.length) return end;
    shifted += end - nameEnd - ending.length;
  }
  return shifted;
}
