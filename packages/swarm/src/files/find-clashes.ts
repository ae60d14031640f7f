// Compares a repository's worktrees with each other.
import { RemoraError } from "@remora/protocol";
import type { ClashReport } from "@remora/protocol/internal";
import { type ClashTools, clashesBetween, MAX_FILES_OF_USER, Work } from "../analysis/impact/clashes.ts";
import { distinct } from "../analysis/impact/impact.ts";
import { LANGUAGES } from "../analysis/languages/index.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { Checkout } from "./checkout.ts";
import { createLazyParser } from "./lazy-parser.ts";
import { pairOf } from "./revisions.ts";
import { listWorktrees, mergeTexts, type WorktreeEntry } from "./worktrees.ts";

/** A task tries its checks or its merge in such a folder, with no branch. It holds nobody's work. */
const SCRATCH = /^\/.*\.scratch$/;

export interface ClashRequest {
  /** The top of any of the repository's worktrees. */
  root: string;
  env: NodeJS.ProcessEnv;
  /** Only the clashes that concern `root`. */
  onlyOwn?: boolean;
  /** For a process that has one already. */
  parser?: SourceParser;
  /** Runs each costly step, and so can put other work first, or end the search by throwing. */
  pace?: <T>(step: () => Promise<T>) => Promise<T>;
}

/** What would go wrong if any two worktrees were merged, with their uncommitted work. It writes nothing there. */
export async function findClashes(request: ClashRequest): Promise<ClashReport> {
  const { root, env, onlyOwn, parser = createLazyParser(() => undefined), pace = (step) => step() } = request;
  const home = new Checkout(root, env);
  if (!home.gitDir)
    throw new RemoraError("not_a_repository", `${root} is not in a git repository, so it has no worktrees.`);
  const worktrees = (await listWorktrees(home)).filter((each) => !SCRATCH.test(each.name));
  const pairs = worktrees
    .flatMap((one, at) => worktrees.slice(at + 1).map((other) => [one, other] as const))
    .filter((pair) => !onlyOwn || pair.some((each) => each.root === home.root));

  // Worktrees have most texts in common, and each is compared with every other.
  const tools: ClashTools = {
    languages: LANGUAGES,
    parser: { parse: once((path: string, text: string) => pace(() => parser.parse(path, text))) },
    merge: once((...texts: [string, string, string]) => pace(() => mergeTexts(home, ...texts))),
  };
  const baseOf = once(async (one: string, other: string) =>
    one === other ? one : (await pace(() => home.git(["merge-base", one, other]))).stdout.toString().trim(),
  );
  const workOf = once(async (folder: string, name: string, base: string) => {
    const pair = await pace(() => pairOf(new Checkout(folder, env), { tree: base }, "disk"));
    const read = once(async (path: string) => (await pair.before.read([path]))[0]);
    const before = { ...pair.before, read: (paths: string[]) => Promise.all(paths.map((path) => read(path))) };
    return new Work(name, { ...pair, before: pair.touched.length > MAX_FILES_OF_USER ? pair.before : before }, tools);
  });

  async function between(one: WorktreeEntry, other: WorktreeEntry): Promise<ClashReport> {
    const base = await baseOf(one.commit, other.commit);
    if (!base)
      return { clashes: [], unchecked: [{ path: other.root, reason: `it has no commit in common with ${one.name}` }] };
    const [a, b] = await Promise.all([workOf(one.root, one.name, base), workOf(other.root, other.name, base)]);
    if (a.touched.size === 0 || b.touched.size === 0) return { clashes: [], unchecked: [] };
    const rootOf = (work: Work): string => (work === a ? one.root : other.root);
    const reason = `it has changed over ${MAX_FILES_OF_USER} source files, so what it has begun to use was not looked at`;
    return {
      clashes: (await clashesBetween(a, b, tools)).map(({ a, b, ...clash }) => ({
        a: a.name,
        b: b.name,
        ...clash,
        a_root: rootOf(a),
        b_root: rootOf(b),
      })),
      unchecked: [a, b].flatMap((work) => (work.isTooLarge ? { path: rootOf(work), reason } : [])),
    };
  }

  const reports = await Promise.all(pairs.map((pair) => between(...pair)));
  return {
    clashes: reports.flatMap(({ clashes }) => clashes),
    unchecked: distinct(reports.flatMap(({ unchecked }) => unchecked)),
  };
}

/** Makes a function remember its answer for each list of arguments. */
function once<Args extends string[], T>(compute: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  const answers = new Map<string | undefined, { args: Args; answer: Promise<T> }[]>();
  return (...args) => {
    const known = answers.get(args[0]) ?? [];
    const entry = known.find((each) => each.args.every((arg, at) => arg === args[at])) ?? {
      args,
      answer: compute(...args),
    };
    if (!known.includes(entry)) answers.set(args[0], [...known, entry]);
    return entry.answer;
  };
}
