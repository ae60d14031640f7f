import { type DraftFile, factsIn, withDrafts } from "../impact/drafts.ts";
import type { Impact } from "../impact/impact.ts";
import { type Site, SiteFinder } from "../impact/sites.ts";
import type { CurrentSnapshot } from "../impact/snapshot.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import type { EditTarget } from "../rewrite/edit.ts";
import type { EditingRules } from "../rewrite/editing-rules.ts";

export type Broken = Impact["broken"][number];

/** The code that is being mended, and a way to try other texts in it. */
export interface Bench {
  snapshot: CurrentSnapshot;
  parser: EditTarget["parser"];
  editingOf(path: string): Promise<EditingRules>;
  view(path: string): Promise<DraftFile>;
  /** What a file would be with another text. Nothing is changed. */
  viewOf(path: string, text: string): Promise<DraftFile>;
}

/** A file after some fixes, and the constructs that they are in. */
export interface Mended {
  file: DraftFile;
  users: CodeAgent[];
}

/** Resolves names in files as they would be with these drafts. */
export function trial(snapshot: CurrentSnapshot, drafts: DraftFile[]) {
  const finder = new SiteFinder(withDrafts(snapshot, drafts));
  return async (file: DraftFile, names: string[]): Promise<Site[]> =>
    (await finder.sitesIn(factsIn(file), new Set(names))).sites;
}

/** Turns lines and UTF-8 columns into offsets in a text. */
export function offsetsIn(text: string): (place: { line: number; column: number }) => number {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return ({ line, column }) => {
    const start = starts[line - 1] ?? text.length;
    const bytes = new TextEncoder().encode(text.slice(start, start + column));
    return start + new TextDecoder().decode(bytes.subarray(0, column)).length;
  };
}

export function isWordAt(text: string, offset: number, word: string): boolean {
  return text.startsWith(word, offset) && !/[\p{L}\p{N}_$]/u.test(text.charAt(offset + word.length));
}
