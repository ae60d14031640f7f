import { hunksBetween, joinLines, splitLines } from "../text/hunks.ts";
import { betweenMarkers, markDifferences, rebase } from "../text/rebase.ts";
import { type Block, FILE_KEY, keyIn, type Version } from "./blocks.ts";
import { createRecogniser } from "./recognise.ts";

export interface Merged {
  /** With both sides between markers, wherever there is a conflict. */
  text: string;
  /** What stands in the way of the edit, such as "acquire has been removed". */
  conflict: string | undefined;
}

const SAME_LINES = "the same lines have changed since";

/**
 * Merges each construct's own lines with those of the same construct, wherever that now stands. So a line can never
 * be matched with one that looks the same in another construct.
 */
export function mergeBlocks(base: Version, proposed: Version, current: Version): Merged {
  const recognises = createRecogniser(base.agents, current.agents);
  const placed = new Set<string>();
  let conflict: string | undefined;

  function disputed(reason: string, yours: string[], theirs: string[]): string[] {
    conflict ??= reason;
    return markDifferences(yours, theirs);
  }

  function place(key: string): string[] {
    const [before, theirs, yours] = [base, proposed, current].map(({ blocks }) => blocks.get(key));
    const block = yours ?? theirs;
    if (!block) return [];
    const name = (before ?? block).agent.qualifiedName;
    if (placed.has(key)) {
      if (block.agent.type === "import" && !before) return [];
      return disputed(`${name} would be there twice`, [], block.lines);
    }
    placed.add(key);
    if (before && !yours) return disputed(`${name} is no longer in the file`, [], block.lines);
    if (before && !theirs) return disputed(`${name} has been moved or changed since`, block.lines, []);
    if (!yours || !theirs) return expand(block.own);
    if (!before)
      return isSame(yours.own, theirs.own) ? expand(yours.own) : disputed(SAME_LINES, yours.lines, theirs.lines);
    if (isSame(before.own, theirs.own) || isSame(yours.own, theirs.own)) return expand(yours.own);

    const rebased = rebase(joinLines(before.own), joinLines(theirs.own), joinLines(yours.own));
    if (rebased.hasConflict) conflict ??= SAME_LINES;
    const lines = expand(splitLines(rebased.text));
    if (rebased.hasConflict) return lines;
    if (!recognises(before.agent, yours.agent))
      return disputed(
        `${name} has been copied or replaced, and it is unclear where its edit belongs`,
        yours.lines,
        lines,
      );
    if (addsBesideReindented(before, theirs, yours))
      return disputed(`${name || "the file"} has been indented differently since`, yours.lines, lines);
    return lines;
  }

  function expand(own: string[]): string[] {
    return own.flatMap((line) => {
      const key = keyIn(line);
      return key === undefined ? line : place(key);
    });
  }

  /** What one side has removed and the other has changed. */
  function leftOut(before: Block): string[] {
    const [theirs, yours] = [proposed, current].map(({ blocks }) => blocks.get(before.key));
    if (placed.has(before.key) || [theirs, yours].every((side) => !side || isSame(side.own, before.own))) return [];
    conflict ??= yours ? SAME_LINES : `${before.agent.qualifiedName} is no longer in the file`;
    return betweenMarkers(yours?.lines ?? [], theirs?.lines ?? []);
  }

  const lines = [...place(FILE_KEY), ...[...base.blocks.values()].flatMap(leftOut)];
  return { text: joinLines(lines), conflict };
}

function isSame(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((line, index) => line === b[index]);
}

/** A new line touches none of the user's, yet it would keep the indentation that its neighbours used to have. */
function addsBesideReindented(before: Block, theirs: Block, yours: Block): boolean {
  const changes = hunksBetween(before.own, yours.own);
  const isReindented = (index: number): boolean => {
    const line = before.own[index];
    const change = changes.find(({ start, end }) => start <= index && index < end);
    return change?.lines.some((other) => other !== line && other.trim() === line?.trim()) ?? false;
  };
  return hunksBetween(before.own, theirs.own).some(({ start, end, lines }) => {
    if (start !== end || lines.every((line) => !line.trim())) return false;
    const above = before.own.findLastIndex((line, index) => index < start && line.trim());
    const below = before.own.findIndex((line, index) => index >= start && line.trim());
    return isReindented(above) || isReindented(below);
  });
}
