import type { BrokenUse, CodeReport } from "@remora/protocol/internal";
import type { Git } from "../git/git.ts";

const MAX_LISTED = 30;

/** What `remora check BASE TIP` finds in the checkout at `root`. */
export type Analyser = (range: { root: string; base: string; tip: string }) => Promise<Findings>;
type Findings = Pick<CodeReport, "broken" | "unchecked">;

/** `result` is a tree that joins the commit `base` with the task's work, whose last commit is `tip`. */
interface Join {
  base: string;
  tip: string;
  result: string;
}

/** What is certainly broken in the result, and was not in the base. */
export async function breakage(analyse: Analyser, git: Git, { base, tip, result }: Join): Promise<Findings> {
  const check = (from: string, to: string): Promise<Findings> => analyse({ root: git.cwd, base: from, tip: to });
  const { broken, unchecked } = await check(base, result);
  // A break is found by comparing with a version in which the code was right. If the base has renamed what
  // the task's new code calls, that version is the task's own, from before it took the base in.
  const merges = await git.run(["rev-list", "--first-parent", "--merges", `${base}..${tip}`, "--"]);
  for (const own of [tip, ...(merges.match(/\w+/g) ?? []).map((merge) => `${merge}^`)]) {
    const fork = await git.ask(["merge-base", base, own]);
    if (!fork || fork === base) continue;
    const found = (await check(own, result)).broken;
    const theirs = new Set(found.length > 0 ? (await check(fork, base)).broken.map(keyOf) : []);
    broken.push(...found.filter((use) => !theirs.has(keyOf(use))));
  }
  const byPlace = new Map(broken.filter(({ certain }) => certain).map((use) => [placeOf(use), use]));
  return { broken: [...byPlace.values()], unchecked };
}

/** The same for one break wherever its line moves. */
export function keyOf({ path, agent, target }: BrokenUse): string {
  return `${path} ${agent} ${target}`;
}

export function listBroken(broken: BrokenUse[]): string {
  const lines = broken.slice(0, MAX_LISTED).map((use) => `${placeOf(use)}: ${use.summary}`);
  return [...lines, ...(broken.length > MAX_LISTED ? [`and ${broken.length - MAX_LISTED} more`] : [])].join("\n");
}

function placeOf({ path, line, column }: BrokenUse): string {
  return `${path}:${line}:${column}`;
}
