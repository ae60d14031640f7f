// To verify an edit is to parse its file, so edits of many functions in one file would cost its size squared.
// An edit that stays inside one function's body can be verified in an excerpt instead.
import type { Construct } from "../model/construct.ts";
import type { ParsedFile } from "../syntax/parser.ts";
import { constructOf, type EditTarget, membersOf, type Rewrite } from "./edit.ts";
import { type Span, splice } from "./lines.ts";
import { docStart } from "./preamble.ts";
import { shownSource } from "./shown-source.ts";

export interface BodyEdit {
  /** What `piece` replaces, in the whole file's text. */
  span: Span;
  piece: string;
  /** The function as a prompt would now show it. */
  source: string;
  bodyHash: number;
  notes: string[] | undefined;
}

/** Undefined if the edit does more than change a function's body, or if anything is in doubt. The whole file decides then. */
export async function editInExcerpt(
  whole: EditTarget,
  rewrite: (target: EditTarget) => Promise<Rewrite>,
): Promise<BodyEdit | undefined> {
  const own = constructOf(whole);
  if (!own.shape || whole.parsed.errors > 0) return undefined;
  const cuts = distantSpans(whole.parsed, own).sort(([a], [b]) => b - a);
  const text = cuts.reduce((rest, cut) => splice(rest, cut, ""), whole.text);
  const shift = cuts.reduce((sum, [from, to]) => sum + (to <= own.start ? to - from : 0), 0);
  const parsed = await whole.parser.parse(whole.path, text);
  const index = parsed.constructs.findIndex(
    ({ start, end, qualifiedName }) =>
      start === own.start - shift && end === own.end - shift && qualifiedName === own.qualifiedName,
  );
  if (index < 0 || parsed.errors > 0) return undefined;

  const result = await rewrite({ ...whole, text, parsed, index });
  if ("refusal" in result || result.doubt || result.imports?.length) return undefined;
  const made = result.parsed.constructs[index];
  const [start, end] = [docStart(whole.text, own) - shift, own.end - shift];
  const keepsRest =
    made && result.text.startsWith(text.slice(0, start)) && result.text.slice(made.end) === text.slice(end);
  if (!keepsRest || headsOf(result.parsed) !== headsOf(parsed)) return undefined;
  const piece = result.text.slice(start, made.end);
  return {
    span: [start + shift, own.end],
    piece,
    source: shownSource(result.text, made),
    bodyHash: made.bodyHash,
    notes: result.notes,
  };
}

/** At each level around a construct, the definitions beyond its nearest neighbours. */
function distantSpans(parsed: ParsedFile, construct: Construct): Span[] {
  const parent = parsed.constructs[construct.parent];
  if (!parent) return [];
  const members = membersOf(parsed, construct.parent);
  const at = members.indexOf(construct);
  const [first, previous, next, last] = [members[0], members[at - 1], members[at + 1], members.at(-1)];
  const spans = distantSpans(parsed, parent);
  if (first && previous) spans.push([first.start, previous.start]);
  if (next && last) spans.push([next.end, last.end]);
  return spans;
}

function headsOf({ constructs }: ParsedFile): string {
  return JSON.stringify(constructs.map(({ qualifiedName, signature, shape }) => [qualifiedName, signature, shape]));
}
