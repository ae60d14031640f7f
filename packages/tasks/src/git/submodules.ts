import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Git } from "./git.ts";

interface Submodule {
  path: string;
  /** Git in its folder, if it is checked out. */
  checkout: Git | undefined;
}

/** Whatever the index records as a commit of another repository, be it in .gitmodules or not. */
export async function submodulesOf(git: Git): Promise<Submodule[]> {
  const entries = (await git.paths(["ls-files", "--stage", "-z"])).filter((entry) => entry.startsWith("160000 "));
  const paths = new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  return [...paths].map((path) => ({ path, checkout: checkoutAt(git, path) }));
}

/** Checks out the submodules that `source` has checked out, from there: that needs no network, and has unpushed commits. */
export async function checkOutSubmodules(git: Git, source: Git): Promise<void> {
  for (const { path, checkout } of await submodulesOf(git)) {
    const from = checkoutAt(source, path);
    const name = from && !checkout ? await nameOf(git, path) : undefined;
    if (!from || name === undefined) continue;
    const settings = {
      [`submodule.${name}.url`]: from.cwd,
      [`submodule.${name}.active`]: "true",
      "protocol.file.allow": "always",
    };
    const update = ["--literal-pathspecs", "submodule", "update", "--checkout", "--no-recommend-shallow", "--", path];
    await git.configured(settings).attempt(update);
    const made = checkoutAt(git, path);
    if (!made) continue;
    const url = await from.ask(["remote", "get-url", "origin"]);
    if (url) await made.run(["remote", "set-url", "--", "origin", url]);
    await checkOutSubmodules(made, from);
  }
}

/** Moves submodules to the commits that a merge has staged. Git leaves them behind, and `git add` would then undo that. */
export async function followMerge(git: Git, source: Git): Promise<void> {
  for (const { path, checkout } of await submodulesOf(git)) {
    const [before, merged] = [await git.ask(["rev-parse", `HEAD:${path}`]), await git.ask(["rev-parse", `:0:${path}`])];
    if (!checkout || !merged || merged === before || (await checkout.commitOf("HEAD")) !== before) continue;
    for (const remote of [checkoutAt(source, path)?.cwd, "origin"]) {
      if (remote && !(await checkout.commitOf(merged)))
        await checkout.attempt(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", remote, merged]);
    }
    await checkout.run(["checkout", "--quiet", "--detach", merged]);
  }
  await checkOutSubmodules(git, source);
}

/** The paths of those that are not checked out, at any depth. */
export async function emptySubmodules(git: Git): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, checkout } of await submodulesOf(git))
    paths.push(...(checkout ? (await emptySubmodules(checkout)).map((inner) => `${path}/${inner}`) : [path]));
  return paths;
}

/**
 * A worktree's submodules are clones that go with it. This puts the commits that they are on into the submodules of
 * `checkout`, on branches that start with `branch`. It returns those branches, and the paths that had no place to go.
 */
export async function shareSubmoduleCommits(
  git: Git,
  checkout: Git,
  branch: string,
): Promise<{ shared: { path: string; branch: string }[]; stranded: string[] }> {
  const shared: { path: string; branch: string }[] = [];
  const stranded: string[] = [];
  for (const { path, checkout: own } of await checkedOutSubmodules(git)) {
    const commit = await own.commitOf("HEAD");
    const users = checkoutAt(checkout, path);
    if (!commit || (await own.reaches(commit, ["--remotes"])) || (await users?.reaches(commit, ["--all"]))) continue;
    const name = `${branch}-${commit.slice(0, 7)}`;
    await users?.run(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", own.cwd, `HEAD:refs/heads/${name}`]);
    if (users) shared.push({ path, branch: name });
    else stranded.push(path);
  }
  return { shared, stranded };
}

/** The repositories of a checkout's submodules, with those that git keeps for one that is no longer checked out. */
export async function submoduleRepositories(git: Git | undefined, gitFolder: Git | undefined): Promise<Git[]> {
  const checkedOut = git ? (await checkedOutSubmodules(git)).map(({ checkout }) => checkout) : [];
  if (!gitFolder) return checkedOut;
  const known = await Promise.all(checkedOut.map((submodule) => submodule.gitFolder()));
  const kept = gitFoldersUnder(join(await gitFolder.gitFolder(), "modules")).filter((path) => !known.includes(path));
  return [...checkedOut, ...kept.map((path) => gitFolder.inGitFolder(path))];
}

async function checkedOutSubmodules(git: Git): Promise<{ path: string; checkout: Git }[]> {
  const found: { path: string; checkout: Git }[] = [];
  for (const { path, checkout } of await submodulesOf(git)) {
    if (!checkout) continue;
    const nested = (await checkedOutSubmodules(checkout)).map((inner) => ({ ...inner, path: `${path}/${inner.path}` }));
    found.push({ path, checkout }, ...nested);
  }
  return found;
}

/** No git command lists these. */
function gitFoldersUnder(folder: string): string[] {
  if (!existsSync(folder)) return [];
  if (existsSync(join(folder, "HEAD"))) return [folder, ...gitFoldersUnder(join(folder, "modules"))];
  const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return entries.flatMap(({ name }) => gitFoldersUnder(join(folder, name)));
}

function checkoutAt(git: Git, path: string): Git | undefined {
  return existsSync(join(git.cwd, path, ".git")) ? new Git(join(git.cwd, path), git.env) : undefined;
}

async function nameOf(git: Git, path: string): Promise<string | undefined> {
  const listed = await git.ask(["config", "--file", ".gitmodules", "-z", "--get-regexp", "^submodule\\..*\\.path$"]);
  const entry = listed?.split("\0").find((candidate) => candidate.endsWith(`.path\n${path}`));
  return entry?.slice("submodule.".length, -`.path\n${path}`.length);
}
