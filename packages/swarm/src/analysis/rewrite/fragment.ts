import type { Construct } from "../model/construct.ts";
import type { EditTarget } from "./edit.ts";
import { type Span, trimLines } from "./lines.ts";

/** A model's source, parsed by itself. Offsets are into that source. */
export interface Fragment {
  constructs: (Construct & { isTop: boolean })[];
  strings: Span[];
  errors: number;
  gaps: number;
}

export async function readFragment({ parser, path, editing, text }: EditTarget, source: string): Promise<Fragment> {
  const [opening, closing] = editing.blocks?.around(source, text) ?? ["", ""];
  const read = async (head: string, tail: string): Promise<Fragment> => {
    const [before, after] = [opening + head, tail + closing];
    const { constructs, strings, errors, gaps } = await parser.parse(path, `${before}${source}\n${after}`);
    const isOwn = (construct?: Construct): boolean =>
      !!construct && construct.type !== "file" && construct.start >= before.length;
    const shift = (offset: number): number => offset - before.length;
    return {
      constructs: constructs.filter(isOwn).map((construct) => ({
        ...construct,
        start: shift(construct.start),
        headStart: shift(construct.headStart),
        end: shift(construct.end),
        isTop: !isOwn(constructs[construct.parent]),
      })),
      strings: strings.map(([start, end]) => [shift(start), shift(end)]),
      errors,
      gaps: gaps.length,
    };
  };
  const { codeStart = "" } = editing;
  const alone = await read(source.trimStart().startsWith(codeStart.trim()) ? "" : codeStart, "");
  if (!editing.aroundMember || (alone.errors + alone.gaps === 0 && alone.constructs.some(({ isTop }) => isTop)))
    return alone;
  const member = await read(...editing.aroundMember);
  if (alone.errors === 0 && alone.gaps > 0 && (member.errors > 0 || member.gaps > alone.gaps)) return alone;
  return member.errors < alone.errors || (member.errors === 0 && member.constructs.length > 0) ? member : alone;
}

/** The code in what a model sent: without leading thoughts, an outer fence or foreign line ends. */
export function unwrap(source: string): string {
  const text = trimLines(
    source
      .replace(/^\uFEFF/, "")
      .replace(/\r\n/g, "\n")
      .replace(/^\s*<think>[\s\S]*?<\/think>/, ""),
  );
  const opening = /^[ \t]*(`{3,}|~{3,})[^\n`]*\n/.exec(text);
  if (!opening) return text;
  const code = text.slice(opening[0].length);
  return trimLines(code.endsWith(opening[1] ?? "") ? code.replace(/(?:`{3,}|~{3,})$/, "") : code);
}
