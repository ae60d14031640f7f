import type { CodeReport } from "./code-report.ts";

/** Something that would go wrong if the work of two worktrees were merged. */
export interface Clash {
  /** Their branches, or the folder of one that has none. In a `breaks`, `a` changed what `b` uses. */
  a: string;
  b: string;
  kind: "breaks" | "conflict" | "same_construct";
  /** In `b` for a `breaks`, and otherwise in `a`. */
  path: string;
  line: number;
  summary: string;
  certain: boolean;
  a_root: string;
  b_root: string;
  /** The files that `a` changed in which the cause may lie. */
  a_paths: string[];
}

/** What `remora clashes` finds. */
export interface ClashReport {
  clashes: Clash[];
  unchecked: CodeReport["unchecked"];
}

/** One line that stands by itself. */
export function describeClash({ a, b, kind, path, line, summary, certain }: Clash): string {
  const who = {
    breaks: `${a} breaks ${b}`,
    conflict: `${a} and ${b} conflict`,
    same_construct: `${a} and ${b} overlap`,
  };
  return `${path}:${line}: ${who[kind]}: ${summary}${certain ? "" : " (not certain)"}`;
}
