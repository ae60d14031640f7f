// The texts of a commit, of git's index or of the working tree. Nothing here writes to the repository.
import { basename } from "node:path";
import type { Unchecked } from "../analysis/impact/snapshot.ts";
import type { TextPair } from "../analysis/impact/text-comparison.ts";
import type { FileText, Texts } from "../analysis/impact/text-search.ts";
import { ancestors } from "../analysis/model/paths.ts";
import { type Checkout, isDependency } from "./checkout.ts";
import { itemsOf } from "./git.ts";
import { mayHide } from "./hidden-files.ts";
import { type Links, linksOnDisk } from "./links.ts";
import { fileTextOf, MAX_FILE_BYTES, readSourceFile, TOO_LARGE } from "./source-file.ts";

/** A tree's id, the empty tree of a repository with no commit, git's index, or the files on disk. */
export type Revision = { tree: string } | "empty" | "staged" | "disk";

const EXECUTABLE = "100755";
const SYMLINK = "120000";
const SUBMODULE = "160000";
const NOW_LINKED = "it is now reached through a link, which is not followed";
/** As many as surely fit on a command line. */
const MAX_NAMED_PATHS = 50;

interface Entry {
  mode: string;
  id: string;
  /** Git does not look at the file on disk: it is assumed unchanged, or left out of a sparse checkout. */
  flag?: "assumed" | "sparse" | "unmerged";
}

type Listing = Map<string, Entry>;

/** Two revisions, with what differs between them that is no file. */
export async function pairOf(
  checkout: Checkout,
  base: Exclude<Revision, "disk">,
  tip: Revision,
): Promise<TextPair & { unchecked: Unchecked[]; links: Links }> {
  const [olds, news, onDisk] = await Promise.all([
    list(checkout, base),
    list(checkout, tip === "disk" ? "staged" : tip),
    tip === "disk" ? listDisk(checkout) : undefined,
  ]);
  const differs = (path: string): boolean =>
    olds.get(path)?.id !== news.get(path)?.id || news.get(path)?.flag === "assumed";
  const touched = [...new Set([...[...olds.keys(), ...news.keys()].filter(differs), ...(onDisk?.touched ?? [])])];
  const unchecked = touched.flatMap((path): Unchecked | [] => {
    if ((news.get(path) ?? olds.get(path))?.mode === SUBMODULE)
      return { path, reason: "it is a submodule, and has changed" };
    return !onDisk && news.get(path)?.flag === "unmerged" ? { path, reason: "its conflict is not resolved" } : [];
  });
  const stored = textsOf(checkout, news);
  const isSparse = (path: string): boolean => news.get(path)?.flag === "sparse";
  const after: Texts = onDisk ? diskTexts(checkout, [...stored.paths, ...onDisk.untracked], stored, isSparse) : stored;
  // Git goes on listing a file that has been deleted.
  const texts = await after.read(onDisk?.touched ?? []);
  const gone = new Set(onDisk?.touched.filter((_, at) => !texts[at]));
  const before = textsOf(checkout, olds);
  const links = onDisk
    ? linksOnDisk(checkout, [...linksIn(news), ...onDisk.touched])
    : await storedLinks(checkout, news);
  // A file that has made way for a link can still be imported, so it has lost nothing that we know of.
  const linked = new Set(before.paths.filter((path) => links.size > 0 && ancestors(path).some((at) => links.has(at))));
  return {
    before,
    after: {
      ...after,
      paths: [...after.paths.filter((path) => !gone.has(path) && !linked.has(path)), ...linked],
      read: async (paths) =>
        (await after.read(paths)).map((file, at) => (linked.has(paths[at] ?? "") ? { skipped: NOW_LINKED } : file)),
    },
    touched,
    unchecked,
    links,
  };
}

/** What git tracks, but an index of the disk cannot hold: links, and the files that a sparse checkout leaves out. */
export async function offDisk(checkout: Checkout): Promise<{ links: Links; sparse: Texts }> {
  const listing = await list(checkout, checkout.gitDir ? "staged" : "empty");
  const sparse = [...listing].filter(([path, { flag }]) => flag === "sparse" && !checkout.has(path));
  return { links: linksOnDisk(checkout, linksIn(listing)), sparse: textsOf(checkout, new Map(sparse)) };
}

/** Some files as they are on disk. Those that `isAbsent` names are taken from `stored`. */
export function diskTexts(checkout: Checkout, paths: string[], stored?: Texts, isAbsent = (_: string) => false): Texts {
  return {
    rootName: basename(checkout.root),
    paths,
    mayHide: (...place) => mayHide(checkout, paths, ...place),
    async read(wanted) {
      const absent = wanted.filter(isAbsent);
      const fromGit = (absent.length > 0 && (await stored?.read(absent))) || [];
      return wanted.map((path): FileText | undefined => {
        const file = readSourceFile(checkout.root, path);
        if (file.state === "missing") return fromGit[absent.indexOf(path)];
        return file.state === "read" ? { text: file.text } : { text: file.text, skipped: file.reason };
      });
    },
  };
}

/** Some files as a commit has them. Null stands for the time before the first commit. */
export async function committedTexts(
  checkout: Checkout,
  commit: string | null,
  paths: string[],
): Promise<(FileText | undefined)[]> {
  const revision = commit && paths.length > 0 ? { tree: commit } : "empty";
  return textsOf(checkout, await list(checkout, revision, paths.length <= MAX_NAMED_PATHS ? paths : [])).read(paths);
}

/** A file's bytes in a tree, with the mode that a checkout would ask for. */
export async function storedFile(
  checkout: Checkout,
  tree: string,
  path: string,
): Promise<{ bytes: Buffer; mode: number } | undefined> {
  const { mode, id = "" } = (await list(checkout, { tree })).get(path) ?? {};
  const bytes = mode?.startsWith("100") && (await readBlobs(checkout, [id])).get(id);
  return bytes instanceof Buffer ? { bytes, mode: mode === EXECUTABLE ? 0o777 : 0o666 } : undefined;
}

/** With `only`, a tree is listed for those paths alone. */
async function list(checkout: Checkout, revision: Exclude<Revision, "disk">, only: string[] = []): Promise<Listing> {
  if (revision === "empty") return new Map();
  const args =
    revision === "staged"
      ? ["ls-files", "-z", "--stage", "-v"]
      : ["--literal-pathspecs", "ls-tree", "-r", "-z", revision.tree, "--", ...only];
  const listing: Listing = new Map();
  for (const item of itemsOf(await checkout.git(args))) {
    const tab = item.indexOf("\t");
    const path = item.slice(tab + 1);
    const [first = "", second = "", id = "", stage] = item.slice(0, tab).split(" ");
    if (isDependency(path)) continue;
    if (revision !== "staged") listing.set(path, { mode: first, id });
    else if (stage !== "0") listing.set(path, { mode: second, id, flag: "unmerged" });
    else
      listing.set(path, {
        mode: second,
        id,
        flag: /s/i.test(first) ? "sparse" : first === "h" ? "assumed" : undefined,
      });
  }
  return listing;
}

/** The files on disk that may differ from git's index. */
async function listDisk(checkout: Checkout): Promise<{ touched: string[]; untracked: string[] }> {
  const [modified, untracked] = await Promise.all([
    checkout.git(["diff-files", "-z", "--name-only", "--ignore-submodules=untracked"]).then(itemsOf),
    checkout.untracked(),
  ]);
  return { touched: [...new Set([...modified.filter((path) => !isDependency(path)), ...untracked])], untracked };
}

function linksIn(listing: Listing): string[] {
  return [...listing].flatMap(([path, { mode }]) => (mode === SYMLINK ? path : []));
}

async function storedLinks(checkout: Checkout, listing: Listing): Promise<Links> {
  const paths = linksIn(listing);
  const idOf = (path: string): string => listing.get(path)?.id ?? "";
  const blobs = await readBlobs(checkout, paths.map(idOf));
  return new Map(paths.map((path) => [path, String(blobs.get(idOf(path)))]));
}

function textsOf(checkout: Checkout, listing: Listing): Texts {
  const idOf = (path: string): string | undefined => {
    const entry = listing.get(path);
    return entry?.mode === SYMLINK || entry?.mode === SUBMODULE ? undefined : entry?.id;
  };
  return {
    rootName: basename(checkout.root),
    paths: [...listing.keys()].filter(idOf),
    mayHide: (...place) => mayHide(checkout, [...listing.keys()], ...place),
    async read(paths) {
      const blobs = await readBlobs(
        checkout,
        paths.flatMap((path) => idOf(path) ?? []),
      );
      return paths.map((path) => {
        const id = idOf(path);
        const blob = id && (blobs.get(id) ?? "git does not have its text");
        if (!blob) return undefined;
        return typeof blob === "string" ? { skipped: blob } : fileTextOf(path, blob);
      });
    },
  };
}

/** Each blob's bytes, or why they were not read. */
async function readBlobs(checkout: Checkout, ids: string[]): Promise<Map<string, Buffer | string>> {
  const blobs = new Map<string, Buffer | string>();
  if (ids.length === 0) return blobs;
  const ask = async (option: string, wanted: string[]) =>
    (await checkout.git(["cat-file", option], wanted.map((id) => `${id}\n`).join(""))).stdout;
  const small: string[] = [];
  for (const line of (await ask("--batch-check", [...new Set(ids)])).toString().split("\n")) {
    const [id = "", type, size] = line.split(" ");
    if (Number(size) > MAX_FILE_BYTES) blobs.set(id, TOO_LARGE);
    else if (type === "blob") small.push(id);
  }
  // Each answer is a line that ends in the size, then that many bytes and a line end.
  const output = await ask("--batch", small);
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [id = "", , size] = output.toString("latin1", at, start - 1).split(" ");
    at = start + Number(size) + 1;
    blobs.set(id, output.subarray(start, at - 1));
  }
  return blobs;
}
