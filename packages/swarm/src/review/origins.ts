// Where a review's changes come from. Each kind of source becomes the same two sets of texts.
import { type ProposalDetail, RemoraError } from "@remora/protocol";
import type { Unchecked } from "../analysis/impact/snapshot.ts";
import type { TextPair } from "../analysis/impact/text-comparison.ts";
import type { FileText, Texts } from "../analysis/impact/text-search.ts";
import type { ChangedFile, Side } from "../analysis/review/pieces.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { type Checkout, isDependency } from "../files/checkout.ts";
import { itemsOf } from "../files/git.ts";
import { resolveRange } from "../files/revision-range.ts";
import { diskTexts, pairOf } from "../files/revisions.ts";
import { fileTextOf, readSourceFile } from "../files/source-file.ts";
import { mergeInto } from "../proposals/merge.ts";

const MAX_FILES = 2000;

export interface Origin {
  /** The same for each round of one review. */
  key: string;
  pair: TextPair;
  /** What to judge for breaks, where the newer texts may be out of date. */
  now?: Texts;
  unchecked?: Unchecked[];
  /** Files that git says have changed, though their text has not. */
  unlisted?: string[];
  /** The git tree that has a removed file's encoding and mode. By default, HEAD's. */
  tree?: string | undefined;
  /** The files that hold a conflict, and are not cut into constructs. */
  conflicts?: string[];
}

export async function sinceRevision(checkout: Checkout, base: string | undefined): Promise<Origin> {
  const range = await resolveRange(checkout, { base });
  const { unchecked, ...pair } = await pairOf(checkout, ...range);
  if (pair.touched.length > MAX_FILES) {
    const message = `${pair.touched.length} files differ from ${base ?? "HEAD"}, and a review takes at most ${MAX_FILES}.`;
    throw new RemoraError("too_many_files", `${message} \`remora diff\` lists them.`);
  }
  const tree = typeof range[0] === "string" ? undefined : range[0].tree;
  return {
    // `A..branch` is one review, also after the branch has gained a commit.
    key: JSON.stringify([range[0], range[1] === "disk" ? "disk" : base]),
    pair,
    unchecked,
    unlisted: tree && range[1] === "disk" ? await changedBesidesText(checkout, tree, pair) : [],
    tree,
  };
}

/** A mode, line ends, an encoding or a symbolic link. */
async function changedBesidesText(checkout: Checkout, tree: string, { before, after }: TextPair): Promise<string[]> {
  // With --name-only, git would also name a file that was merely touched.
  const counts = itemsOf(await checkout.git(["diff-index", "-z", "--numstat", "--ignore-submodules", tree, "--"]));
  const tracked = counts.map((line) => line.split("\t").slice(2).join("\t")).filter((path) => !isDependency(path));
  const paths = [...new Set([...tracked, ...(await checkout.untracked())])];
  const [olds, news] = await Promise.all([before.read(paths), after.read(paths)]);
  const isBinary = (file: FileText | undefined): boolean => file !== undefined && file.text === undefined;
  return paths.filter((_, at) => olds[at]?.text === news[at]?.text && ![olds[at], news[at]].some(isBinary));
}

/**
 * A session's changes, with whatever has happened to its files since carried into both sides. So lines are where they
 * now are, a break that has been mended is not listed, and nobody else's work is part of a change.
 */
export async function ofSession(
  { checkout, parser }: { checkout: Checkout; parser: SourceParser },
  key: string,
  recorded: ChangedFile[],
): Promise<Origin> {
  const files: ChangedFile[] = [];
  for (const file of recorded) {
    const onDisk = readSourceFile(checkout.root, file.path);
    const now = onDisk.state === "missing" ? undefined : onDisk.text;
    const older = await carry(parser, { path: file.path, before: file.after, after: file.before }, now);
    files.push(older ? { path: file.path, before: older.text, after: now } : file);
  }
  const pair = await overDisk(checkout, files);
  return { key, pair, now: diskTexts(checkout, pair.after.paths) };
}

export async function ofProposal(checkout: Checkout, { id, changes }: ProposalDetail): Promise<Origin> {
  const files = changes.map(({ path, current, merged, created }) => ({
    path,
    before: created && current === "" ? undefined : current,
    after: merged,
  }));
  const conflicts = changes.filter(({ conflict }) => conflict).map(({ path }) => path);
  return { key: id, pair: await overDisk(checkout, files), conflicts };
}

/** What a change makes of another version of its file. Undefined if the two collide. */
export async function carry(
  parser: SourceParser,
  { path, before, after }: ChangedFile,
  onto: string | undefined,
): Promise<{ text: string | undefined } | undefined> {
  if (onto === before || onto === after) return { text: after };
  if (before === undefined || after === undefined || onto === undefined) return undefined;
  const { text, conflict } = await mergeInto(parser, { path, base: before, content: after }, onto);
  return conflict ? undefined : { text };
}

/** Some texts, with one side of these files in place of their own. */
export function overlaid(texts: Texts, files: ChangedFile[], side: Side): Texts {
  const own = new Map(files.map((file) => [file.path, file[side]]));
  return {
    rootName: texts.rootName,
    paths: [...new Set([...texts.paths, ...own.keys()])].filter(
      (path) => !own.has(path) || own.get(path) !== undefined,
    ),
    async read(paths) {
      const rest = (await texts.read(paths.filter((path) => !own.has(path)))).values();
      return paths.map((path) => {
        const text = own.get(path);
        if (!own.has(path)) return rest.next().value;
        return text === undefined ? undefined : fileTextOf(path, Buffer.from(text));
      });
    },
  };
}

async function overDisk(checkout: Checkout, files: ChangedFile[]): Promise<TextPair> {
  const disk = diskTexts(checkout, await checkout.files());
  const touched = files.map(({ path }) => path);
  return { before: overlaid(disk, files, "before"), after: overlaid(disk, files, "after"), touched };
}
