import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.ts";
import { submodulesOf } from "./submodules.ts";

/** A file whose content git does not hold, and which `git add --update` would not take. */
export interface LooseFile {
  path: string;
  /** False if git ignores it, is told to overlook its changes, or it lies in a submodule or a nested repository. */
  isAddable: boolean;
}

export async function looseFiles(git: Git): Promise<LooseFile[]> {
  const [untracked, unignored, overlooked, inSubmodules] = await Promise.all([
    git.paths(["ls-files", "--others", "-z"]),
    git.paths(["ls-files", "--others", "--exclude-standard", "-z"]),
    overlookedChanges(git),
    changesInSubmodules(git),
  ]);
  const addable = new Set(unignored);
  // Git lists a nested repository as one folder. Its history is among the files that we list in its place.
  const files = untracked.flatMap((path) => (path.endsWith("/") ? filesUnder(git.cwd, path) : path));
  return [...files, ...overlooked, ...inSubmodules].map((path) => ({ path, isAddable: addable.has(path) }));
}

/** Tracked files that differ from HEAD, on the disk or in the index. A submodule counts when its commit differs. */
export async function changedFiles(git: Git): Promise<string[]> {
  const diff = ["diff", "--name-only", "-z", "--ignore-submodules=dirty"];
  const [onDisk, staged] = await Promise.all([git.paths([...diff, "HEAD", "--"]), git.paths([...diff, "--cached"])]);
  return [...new Set([...onDisk, ...staged])];
}

/** Changes to files that are marked assume-unchanged or skip-worktree. */
async function overlookedChanges(git: Git): Promise<string[]> {
  const marked = (await git.paths(["ls-files", "-v", "-z"]))
    .filter((entry) => /^[a-zS]/.test(entry))
    .map((entry) => entry.slice(2))
    .filter((path) => lstatSync(join(git.cwd, path), { throwIfNoEntry: false }));
  if (marked.length === 0) return [];
  return git.withScratchIndex(async (scratch) => {
    const changed = (): Promise<string[]> => scratch.paths(["diff", "--name-only", "-z", "--ignore-submodules"]);
    const seen = new Set(await changed());
    for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
      await scratch.run(["update-index", flag, "-z", "--stdin"], `${marked.join("\0")}\0`);
    return (await changed()).filter((path) => !seen.has(path));
  });
}

async function changesInSubmodules(git: Git): Promise<string[]> {
  const found: string[][] = [];
  for (const { path, checkout } of await submodulesOf(git)) {
    // Git sees nothing in the folder of a submodule that is not checked out.
    if (!checkout) found.push(filesUnder(git.cwd, path));
    else {
      const loose = (await looseFiles(checkout)).map((file) => file.path);
      found.push([...(await changedFiles(checkout)), ...loose].map((inner) => `${path}/${inner}`));
    }
  }
  return found.flat();
}

/** Links are not followed. */
function filesUnder(top: string, folder: string): string[] {
  if (!lstatSync(join(top, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(join(top, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(top, join(folder, entry.name)) : join(folder, entry.name),
  );
}
