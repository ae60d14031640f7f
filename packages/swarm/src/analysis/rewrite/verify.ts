import { RemoraError } from "@remora/protocol";
import type { Construct } from "../model/construct.ts";
import type { ParsedFile } from "../syntax/parser.ts";
import type { EditTarget, Rewrite } from "./edit.ts";
import type { EditingRules } from "./editing-rules.ts";
import { lineEnd, lineStart, type Span, splice } from "./lines.ts";

/** Puts `piece` in the place of `span`, provided that the file parses no worse and the code around it keeps its shape. */
export async function applyChecked(target: EditTarget, span: Span, piece: string): Promise<Rewrite> {
  const text = splice(target.text, span, piece);
  if (text === target.text) return { text, parsed: target.parsed };
  const parsed = await target.parser.parse(target.path, text);
  const written: Span = [span[0], span[0] + piece.length];
  const refusal = syntaxProblem(target, text, parsed, written) ?? shapeProblem(target, parsed, span, written);
  return refusal ? { refusal } : { text, parsed };
}

/** The first attempt that is accepted, or else the first refusal. */
export async function firstAccepted<T>(choices: T[], attempt: (choice: T) => Promise<Rewrite>): Promise<Rewrite> {
  let first: Rewrite | undefined;
  for (const choice of choices) {
    const result = await attempt(choice).catch((error) => {
      // The parser's limits are one more reason why a source does not parse.
      if (error instanceof RemoraError) return { refusal: `The source does not parse. ${error.message}` };
      throw error;
    });
    if (!("refusal" in result)) return result;
    first ??= result;
  }
  return first ?? { refusal: "The source is empty." };
}

function syntaxProblem(before: EditTarget, text: string, parsed: ParsedFile, [start, end]: Span): string | undefined {
  if (parsed.errors > before.parsed.errors) {
    const lines = text.split("\n");
    const offset = lines.slice(0, (parsed.firstErrorLine ?? 1) - 1).reduce((sum, line) => sum + line.length + 1, 0);
    const place = offset >= lineStart(text, start) && offset <= end ? ` near ${quoteLine(text, offset)}` : "";
    return `The source does not parse: there is a syntax error${place}. Check its brackets and quotes, and send it again.`;
  }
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

function keyOf({ qualifiedName, type }: Construct): string {
  return `${type === "impl" || type === "interface" ? type : ""} ${qualifiedName.replace(/#\d+$/, "")}`;
}

function quoteLine(text: string, offset: number): string {
  return `"${text.slice(lineStart(text, offset), lineEnd(text, offset)).trim().slice(0, 100)}"`;
}
