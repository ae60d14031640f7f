// What would go wrong if the work of two worktrees were merged.
import type { Clash } from "@remora/protocol/internal";
import { labelOf, selectorOf } from "../model/selector.ts";
import { hunksBetween, splitLines } from "../text/hunks.ts";
import { type ConstructChange, compare } from "./compare.ts";
import { impact } from "./impact.ts";
import type { Comparison } from "./snapshot.ts";
import { compareTexts, type TextPair, type Tools } from "./text-comparison.ts";
import type { FileText, Texts } from "./text-search.ts";

/** Past this many changed files, what a worktree has begun to use is not looked at. It is most likely a trunk. */
export const MAX_FILES_OF_USER = 300;

export interface ClashTools extends Tools {
  /** Merges three texts as git would. Where they conflict, `text` has `theirs`. */
  merge(base: string, ours: string, theirs: string): Promise<{ text: string; conflictLine: number | undefined }>;
}

type Found = Pick<Clash, "kind" | "path" | "line" | "summary" | "certain">;
type Traced = Found & Pick<Clash, "a_paths">;

/** One worktree's changes since a commit. */
export class Work {
  readonly touched: ReadonlySet<string>;
  #reliance: Promise<{ users: Set<string>; paths: Set<string> }> | undefined;

  constructor(
    readonly name: string,
    readonly pair: TextPair,
    private readonly tools: Tools,
  ) {
    this.touched = new Set(pair.touched);
  }

  get isTooLarge(): boolean {
    return this.pair.touched.filter((path) => this.tools.languages.of(path)).length > MAX_FILES_OF_USER;
  }

  async changesIn(touched: string[]): Promise<ConstructChange[]> {
    return compare(await compareTexts({ ...this.pair, touched }, this.tools));
  }

  async texts(path: string): Promise<{ before: FileText | undefined; after: FileText | undefined }> {
    const [[before], [after]] = await Promise.all([this.pair.before.read([path]), this.pair.after.read([path])]);
    return { before, after };
  }

  /** The selectors of the constructs that it wrote, and every file that their new uses lead through. */
  reliance(): Promise<{ users: Set<string>; paths: Set<string> }> {
    this.#reliance ??= this.#findReliance();
    return this.#reliance;
  }

  async #findReliance(): Promise<{ users: Set<string>; paths: Set<string> }> {
    const comparison = await compareTexts(this.pair, this.tools);
    const paths = new Set(this.pair.touched);
    const changes = compare(comparison);
    const outline = (path: string) => {
      paths.add(path);
      return comparison.after.outline(path);
    };
    // Judging its own files follows just the uses that are new in them.
    await impact(changes, within({ ...comparison, after: { ...comparison.after, outline } }, []));
    return { users: new Set(changes.flatMap(({ after }) => (after ? selectorOf(after) : []))), paths };
  }
}

/** The clashes of two worktrees whose changes start from one commit. In a `breaks`, `a` changed what `b` uses. */
export async function clashesBetween(a: Work, b: Work, tools: ClashTools): Promise<(Traced & { a: Work; b: Work })[]> {
  const common = a.pair.touched.filter((path) => b.touched.has(path));
  const [ours, theirs] = common.length > 0 ? [await a.changesIn(common), await b.changesIn(common)] : [[], []];
  const shared = sameConstructs(a, ours, b, theirs);
  for (const path of common) shared.push(...(await conflictIn(path, a, b, tools)));
  return [
    ...(await breaksIn(b, a, tools)).map((found) => ({ ...found, a, b })),
    ...(await breaksIn(a, b, tools)).map((found) => ({ ...found, a: b, b: a })),
    ...shared.map((found) => ({ ...found, a_paths: [found.path], a, b })),
  ];
}

function sameConstructs(a: Work, ours: ConstructChange[], b: Work, theirs: ConstructChange[]): Found[] {
  // Both sides give a construct of their common commit the same id. New ones meet by their name.
  const keyOf = (change: ConstructChange): string => (change.before ? change.before.id : selectorOf(change.after));
  const others = new Map(theirs.map((change) => [keyOf(change), change]));
  return ours.flatMap((change): Found | [] => {
    const other = others.get(keyOf(change));
    const agent = change.after ?? change.before;
    if (!other || !agent || agent.type === "file" || agent.type === "import") return [];
    if (change.after?.ownHash === other.after?.ownHash) return [];
    const name = labelOf(change.before ?? agent);
    const summary =
      change.kind === other.kind
        ? `both ${change.kind} ${name}`
        : `${a.name} ${change.kind} ${name}, and ${b.name} ${other.kind} it`;
    return { kind: "same_construct", path: agent.path, line: agent.nameLine, summary, certain: true };
  });
}

async function conflictIn(path: string, a: Work, b: Work, { merge }: ClashTools): Promise<Found[]> {
  const [{ before, after: ours }, { after: theirs }] = await Promise.all([a.texts(path), b.texts(path)]);
  const conflict = (summary: string, certain: boolean, line = 1): Found[] => [
    { kind: "conflict", path, line, summary, certain },
  ];
  if ([ours, theirs].some((file) => file && file.text === undefined)) {
    return conflict(`both changed it, and ${ours?.skipped ?? theirs?.skipped}`, false);
  }
  if ([before?.text, theirs?.text].includes(ours?.text) || theirs?.text === before?.text) return [];
  if (ours?.text === undefined || theirs?.text === undefined) {
    const [deleter, editor] = ours ? [b, a] : [a, b];
    const changes = deleter.isTooLarge ? [] : await deleter.changesIn(deleter.pair.touched);
    // Git carries an edit over to a renamed file, if the two are alike enough.
    const moved = changes.find((change) => change.before?.type === "file" && change.before.path === path)?.after;
    if (moved) return conflict(`${deleter.name} moved it to ${moved.path}, and ${editor.name} changed it`, false);
    return conflict(`${deleter.name} deleted it, and ${editor.name} changed it`, true);
  }
  const { text, conflictLine } = await merge(before?.text ?? "", ours.text, theirs.text);
  if (conflictLine === undefined) return [];
  return conflict(
    before ? "git would not merge these lines" : "both added it",
    true,
    lineIn(ours.text, text, conflictLine),
  );
}

/** What `changer`'s work would break in the constructs that `user` wrote. */
async function breaksIn(user: Work, changer: Work, tools: ClashTools): Promise<Traced[]> {
  if (user.isTooLarge) return [];
  const { users, paths } = await user.reliance();
  const touched = changer.pair.touched.filter((path) => paths.has(path) && tools.languages.of(path));
  if (touched.length === 0) return [];
  const merged = await mergedTexts(user, changer, tools);
  const comparison = await compareTexts({ before: user.pair.after, after: merged, touched }, tools);
  const { broken } = await impact(compare(comparison), within(comparison, [...paths]));
  const found: Traced[] = [];
  for (const { user: agent, line, summary, certain } of broken.filter((each) => users.has(selectorOf(each.user)))) {
    const [{ after: own }, [joined]] = await Promise.all([user.texts(agent.path), merged.read([agent.path])]);
    const ownLine = lineIn(own?.text ?? "", joined?.text ?? "", line);
    found.push({
      kind: "breaks",
      path: agent.path,
      line: ownLine,
      summary: `${labelOf(agent)}: ${summary}`,
      certain,
      a_paths: touched,
    });
  }
  return found;
}

async function mergedTexts(user: Work, changer: Work, { merge }: ClashTools): Promise<Texts> {
  const theirs = new Set(changer.pair.after.paths);
  const isTheirsAlone = (path: string): boolean => changer.touched.has(path) && !user.touched.has(path);
  const readOne = async (path: string): Promise<FileText | undefined> => {
    if (isTheirsAlone(path)) return (await changer.pair.after.read([path]))[0];
    if (!changer.touched.has(path)) return (await user.pair.after.read([path]))[0];
    const [{ before, after: ours }, { after }] = await Promise.all([user.texts(path), changer.texts(path)]);
    if (!ours || !after || ours.skipped !== undefined || after.skipped !== undefined) return ours;
    return { text: (await merge(before?.text ?? "", ours.text, after.text)).text };
  };
  const paths = [...user.pair.after.paths.filter((path) => !isTheirsAlone(path)), ...[...theirs].filter(isTheirsAlone)];
  return { rootName: user.pair.after.rootName, paths, read: (wanted) => Promise.all(wanted.map(readOne)) };
}

/** The same comparison, in which users are looked for only among some files. */
function within(comparison: Comparison, paths: string[]): Comparison {
  return { ...comparison, after: { ...comparison.after, search: async () => paths } };
}

/** Where a line of `other` is in `text`. */
function lineIn(text: string, other: string, line: number): number {
  const above = hunksBetween(splitLines(other), splitLines(text)).filter(
    ({ start, end }) => start < line - 1 && end < line,
  );
  return line + above.reduce((shift, { start, end, lines }) => shift + lines.length - (end - start), 0);
}
