import { type Hunk, hunksBetween, joinLines, splitLines } from "./hunks.ts";

export interface Rebased {
  /** With both sides between markers wherever they collide. */
  text: string;
  hasConflict: boolean;
}

const FIRST_MARKER = "<<<<<<< yours";

type SidedHunk = Hunk & { isYours: boolean };

/**
 * Carries the change from `base` to `proposed` over to `current`. Unlike diff3, it lets changes to neighbouring
 * lines both through, because typing just above or below a function that is being rewritten is ordinary.
 * It knows nothing of constructs, so whole files go through `mergeEdit`.
 * With `keepsYours`, a collision leaves `current` as it is there, and no markers.
 */
export function rebase(base: string, proposed: string, current: string, { keepsYours = false } = {}): Rebased {
  if (current === base || current === proposed) return { text: proposed, hasConflict: false };
  const lines = splitLines(base);
  const hunks = [
    ...hunksBetween(lines, splitLines(current)).map((hunk) => ({ ...hunk, isYours: true })),
    ...hunksBetween(lines, splitLines(proposed)).map((hunk) => ({ ...hunk, isYours: false })),
  ].sort((a, b) => a.start - b.start || a.end - b.end);

  const pieces: string[][] = [];
  let hasConflict = false;
  let at = 0;
  for (const { start, end, members } of collisions(hunks, lines)) {
    const side = (isYours: boolean): string[] | undefined => {
      const own = members.filter((hunk) => hunk.isYours === isYours);
      if (own.length === 0) return undefined;
      const upToLast = own.flatMap((hunk, index) => [
        ...lines.slice(own[index - 1]?.end ?? start, hunk.start),
        ...hunk.lines,
      ]);
      return [...upToLast, ...lines.slice(own.at(-1)?.end, end)];
    };
    const [yours, theirs] = [side(true), side(false)];
    pieces.push(lines.slice(at, start));
    if (yours && theirs && joinLines(yours) !== joinLines(theirs)) {
      hasConflict = true;
      pieces.push(keepsYours ? yours : betweenMarkers(yours, theirs));
    } else {
      pieces.push(yours ?? theirs ?? []);
    }
    at = end;
  }
  return { text: joinLines([...pieces.flat(), ...lines.slice(at)]), hasConflict };
}

export function betweenMarkers(yours: string[], theirs: string[]): string[] {
  return [FIRST_MARKER, ...yours, "=======", ...theirs, ">>>>>>> proposal"];
}

/** `yours`, with both sides between markers wherever `theirs` differs. */
export function markDifferences(yours: string[], theirs: string[]): string[] {
  const hunks = hunksBetween(yours, theirs);
  const upToLast = hunks.flatMap(({ start, end, lines }, index) => [
    ...yours.slice(hunks[index - 1]?.end ?? 0, start),
    ...betweenMarkers(yours.slice(start, end), lines),
  ]);
  return [...upToLast, ...yours.slice(hunks.at(-1)?.end ?? 0)];
}

/** The line, from 1, at which the first of our own conflicts starts. */
export function firstConflictLine(text: string): number {
  return Math.max(splitLines(text).indexOf(FIRST_MARKER), 0) + 1;
}

export function hasConflictMarkers(text: string): boolean {
  return /^<{7}( |$)/m.test(text) && /^>{7}( |$)/m.test(text);
}

/**
 * Groups hunks that touch the same lines, or that insert at the same place. So are lines proposed right beside code
 * that has since been deleted: a new decorator or last statement would otherwise join the neighbouring function.
 */
function collisions(hunks: SidedHunk[], base: string[]): { start: number; end: number; members: SidedHunk[] }[] {
  const isStranded = (added: SidedHunk | undefined, deleted: SidedHunk | undefined): boolean => {
    if (!added || !deleted || added.isYours || !deleted.isYours) return false;
    if (added.start !== added.end || deleted.lines.length > 0) return false;
    const beside = added.start === deleted.start ? deleted.start : added.start === deleted.end ? deleted.end - 1 : -1;
    return Boolean(base[beside]?.trim());
  };
  const groups: { start: number; end: number; members: SidedHunk[] }[] = [];
  for (const hunk of hunks) {
    const last = groups.at(-1);
    const strands = last?.members.some((other) => isStranded(other, hunk) || isStranded(hunk, other));
    if (last && (strands || hunk.start < last.end || (last.start === last.end && hunk.end === last.end))) {
      last.end = Math.max(last.end, hunk.end);
      last.members.push(hunk);
    } else {
      groups.push({ start: hunk.start, end: hunk.end, members: [hunk] });
    }
  }
  return groups;
}
