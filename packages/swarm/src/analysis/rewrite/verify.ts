import { RemoraError } from "@remora/protocol";
import type { Construct } from "../model/construct.ts";
import { fullNameOf } from "../model/overloads.ts";
import type { Gap } from "../syntax/gaps.ts";
import type { ParsedFile } from "../syntax/parser.ts";
import { constructOf, type EditTarget, type Rewrite } from "./edit.ts";
import type { EditingRules } from "./editing-rules.ts";
import { readFragment } from "./fragment.ts";
import { lineEnd, lineStart, type Span, splice } from "./lines.ts";

/** Puts `piece` in the place of `span`, provided that the file parses no worse and the code around it keeps its shape. */
export async function applyChecked(target: EditTarget, span: Span, piece: string): Promise<Rewrite> {
  const text = splice(target.text, span, piece);
  if (text === target.text) return { text, parsed: target.parsed };
  const parsed = await target.parser.parse(target.path, text);
  const written: Span = [span[0], span[0] + piece.length];
  const isStillBroken = parsed.errors > 0 && (await holdsMistake(target, text, span));
  const refusal =
    (addsMistake(target.parsed, parsed, isStillBroken) ? describeMistake(text, parsed, written) : undefined) ??
    layoutProblem(target, text, written) ??
    shapeProblem(target, parsed, span, written);
  if (refusal) return { refusal };
  const unread = isStillBroken ? span[0] : newGap(target, text, parsed);
  if (unread === undefined) return { text, parsed };
  return { text, parsed, doubt: `Remora cannot tell whether the code near ${quoteLine(text, unread)} is valid` };
}

/** The first attempt that is accepted without doubt, or else the first with one, or else the first refusal. */
export async function firstAccepted<T>(choices: T[], attempt: (choice: T) => Promise<Rewrite>): Promise<Rewrite> {
  let doubted: Rewrite | undefined;
  let refused: Rewrite | undefined;
  for (const choice of choices) {
    const result = await attempt(choice).catch((error): Rewrite => {
      // The parser's limits are one more reason why a source does not parse.
      if (error instanceof RemoraError) return { refusal: `The source does not parse. ${error.message}` };
      throw error;
    });
    if ("refusal" in result) refused ??= result;
    else if (result.doubt) doubted ??= result;
    else return result;
  }
  return doubted ?? refused ?? { refusal: "The source is empty." };
}

/** Whether the edited construct, read by itself, has a mistake. One elsewhere in the file is not this edit's. */
async function holdsMistake(target: EditTarget, text: string, span: Span): Promise<boolean> {
  const { start, end } = constructOf(target);
  const from = lineStart(text, Math.min(start, span[0]));
  const to = Math.max(end, span[1]) + text.length - target.text.length;
  return (await readFragment(target, text.slice(from, to))).errors > 0;
}

/** One mistake can hide another from a count of errors, so in a file that had some the brackets are compared too. */
function addsMistake(before: ParsedFile, after: ParsedFile, isStillBroken: boolean): boolean {
  if (before.errors === 0) return after.errors > 0;
  const unclosesMore = after.unclosed !== before.unclosed && after.unclosed.length >= before.unclosed.length;
  return isStillBroken && (unclosesMore || after.errors > before.errors);
}

function describeMistake(text: string, { firstErrorLine = 1 }: ParsedFile, [start, end]: Span): string {
  const lines = text.split("\n");
  const offset = lines.slice(0, firstErrorLine - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const place = offset >= lineStart(text, start) && offset <= end ? ` near ${quoteLine(text, offset)}` : "";
  return `The source does not parse: there is a syntax error${place}. Check its brackets and quotes, and send it again.`;
}

/** Where the edit has brought in text that the grammar cannot read. What the file held already is its author's. */
function newGap(before: EditTarget, text: string, { gaps }: ParsedFile): number | undefined {
  const withNeighbours = (of: string, { start, end }: Gap): string =>
    (/\S{0,8}\s*$/.exec(of.slice(lineStart(of, start), start))?.[0] ?? "").trim() +
    of.slice(start, end).trim() +
    (/^\s*\S{0,8}/.exec(of.slice(end, lineEnd(of, end)))?.[0] ?? "").trim();
  const known = new Set(before.parsed.gaps.map((gap) => withNeighbours(before.text, gap)));
  return gaps.find((gap) => !known.has(withNeighbours(text, gap)))?.stop;
}

function layoutProblem(before: EditTarget, text: string, [start, end]: Span): string | undefined {
  const { indentationErrors } = before.editing;
  if (!indentationErrors) return undefined;
  const errors = indentationErrors(text);
  if (errors.length <= indentationErrors(before.text).length) return undefined;
  const offset = Math.min(errors.find((at) => at >= start) ?? start, end);
  return `The source does not parse: the indentation is wrong near ${quoteLine(text, offset)}. Mend it, and send it again.`;
}

function shapeProblem(
  { parsed: before, editing }: EditTarget,
  after: ParsedFile,
  [start, end]: Span,
  [, newEnd]: Span,
): string | undefined {
  const outside = before.constructs.filter((old) => old.type !== "file" && (old.end <= start || old.start >= end));
  const isNew = (made: Construct): boolean => made.headStart >= start && made.end <= newEnd && made.type !== "file";
  const count = ({ constructs }: ParsedFile, of: Construct): number =>
    constructs.filter((other) => keyOf(other) === keyOf(of)).length;
  const taken = new Set(outside.filter(({ type }) => type !== "import" && type !== "impl").map(keyOf));
  const twice = after.constructs.find(
    (made) =>
      isNew(made) && taken.has(keyOf(made)) && !mayRepeat(made, editing) && count(after, made) > count(before, made),
  );
  if (twice)
    return `${twice.name} is already defined there, and would be there twice. Leave it out, or choose another name.`;
  // What a broken file seems to hold changes as it is mended.
  if (before.errors > 0) return undefined;
  const ends = new Set(after.constructs.map(({ end: at }) => at));
  const lost = outside.find((old) => old.type !== "import" && old.start >= end && !ends.has(old.end + newEnd - end));
  return lost && `The source runs on into ${lost.name}, which follows it. Close every bracket, string and comment.`;
}

/** Throwaway names and accessors share a name by right, and the language may know of others. */
function mayRepeat(construct: Construct, editing: EditingRules): boolean {
  return Boolean(
    construct.name === "_" || editing.accessor?.test(construct.signature) || editing.mayRepeat?.(construct),
  );
}

function keyOf(construct: Construct): string {
  const { type } = construct;
  return `${type === "impl" || type === "interface" ? type : ""} ${fullNameOf(construct).replace(/#\d+$/, "")}`;
}

function quoteLine(text: string, offset: number): string {
  return `"${text.slice(lineStart(text, offset), lineEnd(text, offset)).trim().slice(0, 100)}"`;
}
