// Where each construct of an old commit has gone, worked out commit by commit from git's renames and the source's
// lines. It takes the constructs' names and line ranges from Remora, and none of its hashes, sketches or ids.
import { languageOf } from "../../packages/swarm/src/analysis/languages/index.ts";
import { selectorOf } from "../../packages/swarm/src/analysis/model/selector.ts";
import { openParser } from "../../packages/swarm/src/files/open-parser.ts";
import { readSourceFile } from "../../packages/swarm/src/files/source-file.ts";

const parser = await openParser();

/** The share of their lines that a construct which goes and one which comes must have in common to be the same. */
const SAME_LINES = 0.5;

export interface Piece {
  selector: string;
  path: string;
  /** Its qualified name without the numbers of overloads. Empty for a file. */
  place: string;
  name: string;
  source: string;
}

export async function piecesIn(root: string, path: string): Promise<Piece[]> {
  const file = languageOf(path) && readSourceFile(root, path);
  if (file?.state !== "read") return [];
  const { constructs } = await parser.parse(path, file.text);
  return constructs
    .filter(({ type }) => type !== "import")
    .map(({ qualifiedName, name, start, end }) => ({
      selector: selectorOf({ path, qualifiedName }),
      path,
      place: qualifiedName.replace(/#\d+|(?<=\w)\([^().]*\)$/g, ""),
      name,
      source: file.text.slice(start, end),
    }));
}

/** What one commit made of the constructs of the files that it touched. Those that it deleted are left out. */
export function heirsOf(before: Piece[], after: Piece[], renamed: Map<string, string>): Map<Piece, Piece> {
  const heirs = new Map<Piece, Piece>();
  const taken = new Set<Piece>();
  function pair(fits: (old: Piece, now: Piece) => boolean, least: number): void {
    const [gone, come] = [before.filter((each) => !heirs.has(each)), after.filter((each) => !taken.has(each))];
    const pairs = gone.flatMap((old) =>
      come.filter((now) => fits(old, now)).map((now) => ({ old, now, share: commonShare(old, now) })),
    );
    for (const { old, now, share } of pairs.sort((a, b) => b.share - a.share)) {
      if (share < least || heirs.has(old) || taken.has(now)) continue;
      heirs.set(old, now);
      taken.add(now);
    }
  }
  const pathOf = ({ path }: Piece): string => renamed.get(path) ?? path;
  const ownerOf = (piece: Piece, all: Piece[]): Piece | undefined =>
    all.find(({ path, place }) => path === piece.path && `${place}.${piece.name}` === piece.place);

  pair((old, now) => pathOf(old) === now.path && old.place === now.place, 0);
  pair((old, now) => old.place !== "" && old.place === now.place, SAME_LINES / 2);
  pair((old, now) => !old.place === !now.place && !ownerOf(old, before) && !ownerOf(now, after), SAME_LINES);
  pair((old, now) => {
    const owner = old.name === now.name && ownerOf(old, before);
    return !!owner && heirs.has(owner) && heirs.get(owner) === ownerOf(now, after);
  }, 0);
  pair((old, now) => !old.place === !now.place, SAME_LINES);
  return heirs;
}

/** Whether two sources differ in more than their names, white space, quotes and closing punctuation. */
export function hasChanged(old: Piece, now: Piece): boolean {
  const plain = (piece: Piece): string => unnamed(piece).replace(/[\s,;'"()]/g, "");
  return plain(old) !== plain(now);
}

function unnamed({ source, name, place }: Piece): string {
  return place ? source.replace(/[\w$]+/g, (word) => (word === name ? "" : word)) : source;
}

const lineSets = new WeakMap<Piece, Set<string>>();

function commonShare(a: Piece, b: Piece): number {
  const [ours, theirs] = [linesOf(a), linesOf(b)];
  return (2 * [...ours].filter((line) => theirs.has(line)).length) / (ours.size + theirs.size || 1);
}

function linesOf(piece: Piece): Set<string> {
  const lines = (): string[] =>
    unnamed(piece)
      .split("\n")
      .map((line) => line.replace(/\s/g, ""));
  const set = lineSets.get(piece) ?? new Set(lines().filter((line) => /\w\w/.test(line)));
  lineSets.set(piece, set);
  return set;
}
