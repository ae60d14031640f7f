import { keyIn } from "../merge/blocks.ts";
import { type Hunk, hunksBetween, joinLines } from "../text/hunks.ts";
import type { ChangedFile, Piece, Pieces, Side } from "./pieces.ts";

/** Lines that both sides have, and then those in which they differ. */
type Run = { same: string[] } & Record<Side, OwnedLine[]>;

/** `owner` is the piece whose change the line is part of. */
interface OwnedLine {
  line: string;
  owner: string;
}

/** The difference between two sets of texts, shared out among their pieces, so that each share can be taken back alone. */
export class Difference {
  readonly pieces: Pieces;
  /** The pieces whose own lines differ, and those that stand somewhere else. */
  readonly #changed = new Set<string>();
  /** Those that have a share in the lines of the piece around them. */
  readonly #displaced = new Set<string>();
  readonly #runs = new Map<string, Run[]>();

  constructor(pieces: Pieces) {
    this.pieces = pieces;
    for (const [id, after] of pieces.after) {
      const before = pieces.before.get(id);
      if (!before) continue;
      const runs = runsOf(before, after);
      this.#runs.set(id, runs);
      for (const { owner } of runs.flatMap((run) => [...run.before, ...run.after])) {
        this.#changed.add(owner);
        if (owner !== id) this.#displaced.add(owner);
      }
      if (before.parentId !== after.parentId || (!after.parentId && before.path !== after.path)) this.#changed.add(id);
    }
  }

  /** The ids of the pieces that have a share. What came or went with the piece around it is part of that one's. */
  changed(): string[] {
    const { before, after } = this.pieces;
    const alone = (own: Map<string, Piece>, other: Map<string, Piece>): string[] =>
      [...own.values()].flatMap(({ id, parentId }) => (other.has(id) || (parentId && !other.has(parentId)) ? [] : id));
    return [...new Set([...this.#changed, ...alone(after, before), ...alone(before, after)])];
  }

  /** The lines of a piece's share, without placeholders. They stay the same while others' change. */
  shareOf(id: string): Record<Side, string[]> {
    const linesOn = (side: Side): string[] =>
      this.#runs
        .get(id)
        ?.flatMap((run) => run[side].flatMap(({ line, owner }) => (owner === id && !keyIn(line) ? line : []))) ??
      this.pieces[side].get(id)?.lines ??
      [];
    return { before: linesOn("before"), after: linesOn("after") };
  }

  /** The files that change when these pieces are taken back: `before` is the newer text here, and `after` the result. */
  without(ids: string[]): ChangedFile[] {
    const { before, after } = this.pieces;
    const undone = this.withDependents(ids);
    const paths = new Set([...undone].flatMap((id) => [before.get(id)?.path, after.get(id)?.path]));
    const touched = new Set([...undone].flatMap((id) => [...this.#above("before", id), ...this.#above("after", id)]));

    const files = new Map<string, ChangedFile>();
    const put = (path: string, side: Side, lines: string[]) =>
      files.set(path, { ...files.get(path), path, [side]: joinLines(lines) });
    for (const id of new Set([...undone, ...touched])) {
      const [was, is] = [before.get(id), after.get(id)];
      if ((was ?? is)?.parentId || !(paths.has(was?.path) || paths.has(is?.path))) continue;
      if (is) put(is.path, "before", is.lines);
      const result = undone.has(id) ? was : is;
      if (result) put(result.path, "after", this.#render(id, undone, touched));
    }
    return [...files.values()].filter((file) => file.before !== file.after);
  }

  /** A piece's lines without its share, if taking that back changes no others. It saves writing out the whole file. */
  linesWithout(id: string): string[] | undefined {
    const [was, is] = [this.pieces.before.get(id), this.pieces.after.get(id)];
    const staysPut = was && is && was.parentId === is.parentId && !this.#displaced.has(id);
    return staysPut ? this.#render(id, new Set([id]), new Set()) : undefined;
  }

  /** Adds what cannot stay without these: the contents of a piece that came or went, and the old home of one that moved. */
  withDependents(ids: string[]): Set<string> {
    const { before, after } = this.pieces;
    const undone = new Set(ids);
    // The loop also visits what it adds.
    for (const id of undone) {
      const [was, is] = [before.get(id), after.get(id)];
      if (!was || !is) for (const line of (was ?? is)?.own ?? []) undone.add(keyIn(line) ?? id);
      if (!was || (is && was.parentId === is.parentId)) continue;
      for (const home of this.#above("before", id)) {
        if (!after.has(home) || after.get(home)?.parentId !== before.get(home)?.parentId) undone.add(home);
      }
    }
    return undone;
  }

  /** `touched` holds the pieces around those that are `undone`. */
  #render(id: string, undone: Set<string>, touched: Set<string>): string[] {
    const piece = this.pieces.after.get(id) ?? this.pieces.before.get(id);
    if (!piece || (!undone.has(id) && !touched.has(id))) return piece?.lines ?? [];
    const own = this.#runs.get(id)?.flatMap((run) => runWithout(run, undone)) ?? piece.own;
    return own.flatMap((line) => {
      const inner = keyIn(line);
      return inner === undefined ? line : this.#render(inner, undone, touched);
    });
  }

  #above(side: Side, id: string): string[] {
    const parentId = this.pieces[side].get(id)?.parentId;
    return parentId ? [parentId, ...this.#above(side, parentId)] : [];
  }
}

function runsOf(before: Piece, after: Piece): Run[] {
  const runs: Run[] = [];
  let at = 0;
  for (const { start, end, lines } of hunksAroundPieces(before.own, after.own)) {
    const removed = before.own.slice(start, end);
    runs.push({
      same: before.own.slice(at, start),
      before: owned(removed, onlyMemberIn(lines, after, before) ?? before.id),
      after: owned(lines, onlyMemberIn(removed, before, after) ?? after.id),
    });
    at = end;
  }
  return [...runs, { same: before.own.slice(at), before: [], after: [] }];
}

/** What stands in for a construct's only member on the `other` side, such as `pass`, comes and goes with that member. */
function onlyMemberIn(lines: string[], piece: Piece, other: Piece): string | undefined {
  const [first = "", ...more] = lines.filter((line) => line.trim());
  const isOnly = piece.parentId && more.length === 0 && piece.own.filter(keyIn).length === 1 && !other.own.some(keyIn);
  return isOnly ? keyIn(first) : undefined;
}

/** Matches the placeholders first. A plain diff would as soon match the blank lines, and make the pieces seem to move. */
function hunksAroundPieces(before: string[], after: string[]): Hunk[] {
  const olds = before.filter(keyIn);
  const astray = new Set(hunksBetween(olds, after.filter(keyIn)).flatMap(({ start, end }) => olds.slice(start, end)));
  const hunks: Hunk[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const anchor of [...olds.filter((line) => !astray.has(line)), undefined]) {
    const oldEnd = anchor ? before.indexOf(anchor, oldAt) : before.length;
    const newEnd = anchor ? after.indexOf(anchor, newAt) : after.length;
    for (const { start, end, lines } of hunksBetween(before.slice(oldAt, oldEnd), after.slice(newAt, newEnd)))
      hunks.push({ start: oldAt + start, end: oldAt + end, lines });
    [oldAt, newAt] = [oldEnd + 1, newEnd + 1];
  }
  return hunks;
}

/** A placeholder belongs to the piece that it stands for. Blank lines go with the line that they set apart. */
function owned(lines: string[], id: string): OwnedLine[] {
  const isBlank = (line: string | undefined): boolean => !line?.trim();
  const ownerOf = (line: string | undefined): string => keyIn(line ?? "") ?? id;
  const blanksLead = isBlank(lines[0]);
  const ordered = blanksLead ? lines.toReversed() : lines;
  let owner = ownerOf(ordered.find((line) => !isBlank(line)));
  const result = ordered.map((line) => {
    if (!isBlank(line)) owner = ownerOf(line);
    return { line, owner };
  });
  return blanksLead ? result.reverse() : result;
}

function runWithout({ same, before, after }: Run, undone: Set<string>): string[] {
  const restored = before.filter(({ owner }) => undone.has(owner)).map(({ line }) => line);
  const kept = after.filter(({ owner }) => !undone.has(owner)).map(({ line }) => line);
  // Where one construct took another's place, both have the same blank lines around them.
  const gap = same.slice(same.findLastIndex((line) => line.trim()) + 1);
  if (keyIn(restored.at(-1) ?? "") && keyIn(kept[0] ?? "")) return [...same, ...restored, ...gap, ...kept];
  const leavesHole = restored.length + kept.length === 0 && before.length > 0 && keyIn(after[0]?.line ?? "");
  return leavesHole ? same.slice(0, same.length - gap.length) : [...same, ...restored, ...kept];
}
