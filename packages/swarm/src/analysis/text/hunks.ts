import { diffArrays } from "diff";

/** The diff is quadratic in the number of changed lines. Past this, all that differs is one hunk. */
const MAX_EDIT_LENGTH = 2000;

/** Lines `start` up to `end` (from 0, exclusive) become `lines`. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

export function joinLines(lines: string[]): string {
  return lines.length === 0 ? "" : `${lines.join("\n")}\n`;
}

/** The smallest changes that turn one text into the other, in order. */
export function hunksBetween(before: string[], after: string[]): Hunk[] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [removed, added] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const parts = diffArrays(removed, added, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ start: head, end: head + removed.length, lines: added }];

  const hunks: Hunk[] = [];
  let at = head;
  for (const part of parts) {
    const next = part.added ? at : at + part.value.length;
    if (part.added || part.removed) {
      const last = hunks.at(-1)?.end === at ? hunks.pop() : undefined;
      hunks.push({
        start: last?.start ?? at,
        end: next,
        lines: [...(last?.lines ?? []), ...(part.added ? part.value : [])],
      });
    }
    at = next;
  }
  return hunks;
}
