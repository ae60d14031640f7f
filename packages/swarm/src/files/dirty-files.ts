// Which files differ from a commit. Nothing here writes to the repository.
import { type Checkout, isDependency } from "./checkout.ts";
import { itemsOf } from "./git.ts";

/** How many fields stand before the path, by the first field of an entry of `git status --porcelain=v2`. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** HEAD's commit, which is null before the first, and the files that git tracks or would offer to that differ from it. */
export async function dirtyFiles(checkout: Checkout): Promise<{ head: string | null; paths: string[] }> {
  const options = ["--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const items = itemsOf(await checkout.git(["status", "--porcelain=v2", "-z", ...options]));
  const head = items.map((item) => /^# branch\.oid ([0-9a-f]+)$/.exec(item)?.[1]).find(Boolean) ?? null;
  const paths = items.flatMap((item) => {
    const skipped = FIELDS_BEFORE_PATH[item.charAt(0)];
    return skipped ? item.split(" ").slice(skipped).join(" ") : [];
  });
  return { head, paths: paths.filter((path) => !path.endsWith("/") && !isDependency(path)) };
}

export async function pathsBetween(checkout: Checkout, from: string | null, to: string): Promise<string[]> {
  const args = from ? ["diff-tree", "-r", "-z", "--name-only", from, to] : ["ls-tree", "-r", "-z", "--name-only", to];
  return itemsOf(await checkout.git(args)).filter((path) => !isDependency(path));
}

/** The files of the commits after `from` that were made since a time, in Unix milliseconds. Merges are left out. */
export async function committedSince(
  checkout: Checkout,
  from: string | null,
  to: string,
  time: number,
): Promise<string[]> {
  const since = `--max-age=${Math.floor(time / 1000)}`;
  const { stdout } = await checkout.git(["rev-list", "--no-merges", since, from ? `${from}..${to}` : to]);
  const args = ["diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--name-only"];
  return stdout.length > 0 ? itemsOf(await checkout.git(args, stdout.toString())) : [];
}
