import { diffArrays } from "diff";

/** The diff is quadratic in the number of changed lines. Past this, all that differs is one hunk. */
const MAX_EDIT_LENGTH = 2000;
const CONTEXT_LINES = 3;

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

/** Two texts with every line emptied that is far from a difference. Their diff has the same lines at the same numbers. */
export function onlyDifferences(before: string, after: string): [before: string, after: string] {
  const [old, made] = [before.split("\n"), after.split("\n")];
  const [keptOld, keptMade] = [old.map(() => ""), made.map(() => "")];
  const keep = (from: string[], kept: string[], start: number, end: number): void => {
    for (let at = Math.max(0, start - CONTEXT_LINES); at < Math.min(from.length, end + CONTEXT_LINES); at++)
      kept[at] = from[at] ?? "";
  };
  let shift = 0;
  for (const { start, end, lines } of hunksBetween(old, made)) {
    keep(old, keptOld, start, end);
    keep(made, keptMade, start + shift, start + shift + lines.length);
    shift += lines.length - (end - start);
  }
  return [keptOld.join("\n"), keptMade.join("\n")];
}
