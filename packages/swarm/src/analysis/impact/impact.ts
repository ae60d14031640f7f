import { type ConstructChange, hasNewSignature } from "./compare.ts";
import { findSuspects } from "./find-suspects.ts";
import { type Break, judge, syntaxError, type Verdict } from "./judge.ts";
import { SiteFinder } from "./sites.ts";
import type { Comparison, Unchecked } from "./snapshot.ts";
import type { Known, Suspect } from "./suspect.ts";
import { REFERENCES_UNREAD } from "./text-search.ts";

export interface Impact {
  /** By file and line, each with what it relied on as that was. */
  broken: (Break & { knew: Known })[];
  unchecked: Unchecked[];
}

/** What some changes broke. What was wrong before them is left out, but for the `open` suspects of earlier changes. */
export async function impact(changes: ConstructChange[], whole: Comparison, open: Suspect[] = []): Promise<Impact> {
  const hasEdges = ({ path }: { path: string }): boolean => whole.after.languages.of(path)?.modules !== undefined;
  const comparison = { ...whole, files: whole.files.filter(hasEdges) };
  const judged = changes.filter((change) => hasEdges(change.after ? change.after : change.before));
  const unread = changes.flatMap(({ kind, before, after }) =>
    before && !hasEdges(before) && (kind !== "modified" || hasNewSignature(before, after))
      ? { path: (after ?? before).path, reason: REFERENCES_UNREAD }
      : [],
  );
  const finders = { before: new SiteFinder(comparison.before), after: new SiteFinder(comparison.after) };
  const suspects = [...(await findSuspects(judged, comparison, finders)), ...open];
  const { broken, unchecked } = summarise(await judge(suspects, comparison.after, finders.after));
  const unparsed = comparison.files.flatMap(({ path, after }) =>
    after?.errorLine ? syntaxError(path, after.errorLine) : [],
  );
  return { broken, unchecked: distinct([...unparsed, ...unread, ...unchecked]) };
}

/** One entry for each broken place. */
function summarise(verdicts: Verdict[]): Impact {
  const all = verdicts
    .flatMap(({ suspect, breaks }) => breaks.map((each) => ({ ...each, knew: suspect.knew })))
    .sort((a, b) => Number(a.certain) - Number(b.certain));
  const places = new Map(all.map((each) => [`${each.user.path}\0${each.line}\0${each.column}`, each]));
  const broken = [...places.values()].sort(
    (a, b) => a.user.path.localeCompare(b.user.path) || a.line - b.line || a.column - b.column,
  );
  return { broken, unchecked: distinct(verdicts.flatMap(({ unsure }) => unsure ?? [])) };
}

export function distinct(unchecked: Unchecked[]): Unchecked[] {
  return [...new Map(unchecked.map((each) => [`${each.path}\0${each.reason}`, each])).values()];
}
