import { Edit, type Point, type Tree } from "web-tree-sitter";

/** A short text parses at once anyway. A tree takes some fifty bytes for each character, so few are kept. */
const MIN_LENGTH = 4_000;
const MAX_TOTAL_LENGTH = 250_000;

/** The trees of the files parsed last. Parsing a file again after an edit then costs little more than the edit. */
export class RecentTrees {
  private readonly kept = new Map<string, { text: string; tree: Tree }>();
  private totalLength = 0;

  /** Takes over the tree, and deletes it when its time is up. */
  keep(path: string, text: string, tree: Tree): void {
    if (text.length < MIN_LENGTH || text.length > MAX_TOTAL_LENGTH) {
      tree.delete();
      return;
    }
    this.kept.set(path, { text, tree });
    this.totalLength += text.length;
    for (const oldest of this.kept.keys()) {
      if (this.totalLength <= MAX_TOTAL_LENGTH) break;
      this.remove(oldest)?.tree.delete();
    }
  }

  /** Hands back the path's tree, told how its text differs from this one. The caller deletes it. */
  take(path: string, text: string): Tree | undefined {
    const earlier = this.remove(path);
    earlier?.tree.edit(editBetween(earlier.text, text));
    return earlier?.tree;
  }

  private remove(path: string) {
    const entry = this.kept.get(path);
    this.kept.delete(path);
    this.totalLength -= entry?.text.length ?? 0;
    return entry;
  }
}

function editBetween(before: string, after: string): Edit {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let tail = 1;
  while (start + tail <= shorter && before.charCodeAt(before.length - tail) === after.charCodeAt(after.length - tail))
    tail++;
  return editOf(before, after, start, before.length - tail + 1, after.length - tail + 1);
}

export function editOf(before: string, after: string, start: number, oldEndIndex: number, newEndIndex: number): Edit {
  return new Edit({
    startIndex: start,
    oldEndIndex,
    newEndIndex,
    startPosition: pointAt(before, start),
    oldEndPosition: pointAt(before, oldEndIndex),
    newEndPosition: pointAt(after, newEndIndex),
  });
}

function pointAt(text: string, offset: number): Point {
  let row = 0;
  let lineStart = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) {
    row++;
    lineStart = at + 1;
  }
  return { row, column: offset - lineStart };
}
