import type { CodeChange } from "@remora/protocol/internal";
import { type ConstructChange, compare } from "../impact/compare.ts";
import { describeChange } from "../impact/report.ts";
import { compareTexts, type TextPair, type Tools } from "../impact/text-comparison.ts";
import { type Hunk, hunksBetween, splitLines } from "../text/hunks.ts";
import { Difference } from "./difference.ts";
import { type ChangedFile, cutIntoPieces, type Piece } from "./pieces.ts";

/** One line of a review. */
export interface ListedChange extends CodeChange {
  pieceId: string;
}

export interface ChangeList {
  /** In the order of their files and lines. Every line that differs is part of one. */
  changes: ListedChange[];
  files: ChangedFile[];
  difference: Difference;
  /** Files that differ, and have no text to show. */
  unreadable: { path: string; change: CodeChange["change"]; reason: string }[];
}

/**
 * What differs, by construct. Unlike `compare`, it leaves nothing out: not comments, formatting or order, nor files
 * that have no constructs. The files in `whole` are not cut up.
 */
export async function listChanges(pair: TextPair, tools: Tools, whole: string[] = []): Promise<ChangeList> {
  const [olds, news] = await Promise.all([pair.before.read(pair.touched), pair.after.read(pair.touched)]);
  const files: ChangedFile[] = [];
  const unreadable: ChangeList["unreadable"] = [];
  for (const [at, path] of pair.touched.entries()) {
    const [before, after] = [olds[at], news[at]];
    const reason = [after, before].find((file) => file && file.text === undefined)?.skipped;
    if (reason) unreadable.push({ path, change: kindOf(before, after), reason });
    else if (before?.text !== after?.text) files.push({ path, before: before?.text, after: after?.text });
  }
  const touched = files.map(({ path }) => path).filter((path) => !whole.includes(path));
  const comparison = await compareTexts({ ...pair, touched }, tools);
  const difference = new Difference(await cutIntoPieces(files, comparison.files, tools.parser));
  const compared = new Map(compare(comparison).map((change) => [(change.after ?? change.before).id, change]));
  const changes = difference.changed().flatMap((id) => describe(difference, id, compared.get(id)) ?? []);
  const lineOf = ({ lines, old_lines }: CodeChange): number => (lines ?? old_lines)?.[0] ?? 0;
  changes.sort((a, b) => (a.path === b.path ? lineOf(a) - lineOf(b) : a.path < b.path ? -1 : 1));
  return { changes, files, difference, unreadable };
}

/** The hunks that turn the newer text of a change's file into that text without the change. */
export function hunksWithout({ difference, files }: ChangeList, { pieceId }: ListedChange): Hunk[] {
  const [was, is] = [difference.pieces.before.get(pieceId), difference.pieces.after.get(pieceId)];
  // Of a construct that has come from another file, the news is how it differs from what it was there.
  const inPlace = difference.linesWithout(pieceId) ?? (is && was?.path !== is.path ? was?.lines : undefined);
  if (is && inPlace)
    return hunksBetween(is.lines, inPlace).map(({ start, end, lines }) => {
      return { start: is.start + start, end: is.start + end, lines };
    });
  const path = (is ?? was)?.path;
  const now = files.find((file) => file.path === path)?.after;
  const own = difference.without([pieceId]).find((file) => file.path === path);
  return own ? hunksBetween(splitLines(now ?? ""), splitLines(own.after ?? "")) : [];
}

function describe(difference: Difference, pieceId: string, compared?: ConstructChange): ListedChange | undefined {
  const [before, after] = [difference.pieces.before.get(pieceId), difference.pieces.after.get(pieceId)];
  const piece = after ?? before;
  if (!piece) return undefined;
  const share = difference.shareOf(pieceId);
  const isOnlyElsewhere = before && after && share.before.length + share.after.length === 0;
  const change = isOnlyElsewhere ? "moved" : kindOf(before, after);
  const range = ({ agent, lines }: Piece): [number, number] =>
    agent ? [agent.startLine, agent.endLine] : [1, lines.length];
  return {
    pieceId,
    path: piece.path,
    name: piece.agent?.qualifiedName || piece.path,
    node_type: piece.agent?.type ?? "file",
    change,
    ...(before && { old_lines: range(before) }),
    ...(after && { lines: range(after) }),
    // Its partner may be in a file that is not cut up.
    ...(compared && kindOf(compared.before, compared.after) === kindOf(before, after) && describeChange(compared)),
  };
}

function kindOf(before: object | undefined, after: object | undefined): CodeChange["change"] {
  return before && after ? "modified" : after ? "added" : "removed";
}
