import { createHash, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { errorCode, RemoraError } from "@remora/protocol";

export interface Project {
  /** Git's top level. Outside git, Jujutsu's workspace or else the folder given. Symlinks are resolved. */
  root: string;
  /** This checkout's git directory, and the one that all the repository's worktrees share. */
  git: { dir: string; commonDir: string } | undefined;
}

/** Reads the disk only, and starts no git. */
export function findProject(folder: string): Project {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RemoraError("no_such_folder", `${resolve(folder)} is not a folder.`);
  }
  const start = realpathSync.native(folder);
  for (let root = start; ; root = dirname(root)) {
    const dir = gitDirectory(root);
    if (dir) return { root, git: { dir, commonDir: resolve(dir, readLine(join(dir, "commondir")) ?? ".") } };
    if (dirname(root) === root) return { root: jujutsuWorkspace(start) ?? start, git: undefined };
  }
}

/**
 * Ids are kept in the git directory, so that they move with the project. They are made on first use.
 * `seed` is the checkout whose index this one should start from: the main one, or the one that it is a copy of.
 */
export function projectIds({ root, git }: Project): { repository: string; checkout: string; seed?: string } {
  const main = git ? undefined : mainJujutsuWorkspace(root);
  if (main) {
    const { repository, checkout: seed } = projectIds(main);
    return { repository, checkout: idFromPath(root), seed };
  }
  if (!git) return idsOfFolder(root);
  const repository = storedId(git.commonDir);
  const own = checkoutIds(git.dir);
  return { repository, ...own, ...(git.dir !== git.commonDir && { seed: checkoutIds(git.commonDir).checkout }) };
}

/** The file with a linked worktree's id. */
export function worktreeIdPath({ git }: Project): string | undefined {
  return git && git.dir !== git.commonDir ? join(git.dir, "remora-id") : undefined;
}

/** The ids of a folder that is in no repository. */
export function idsOfFolder(root: string): { repository: string; checkout: string } {
  return { repository: idFromPath(root), checkout: idFromPath(root) };
}

/** The repository's id, if it has been given one. Unlike `projectIds`, it writes nothing. */
export function existingRepositoryId({ root, git }: Project): string | undefined {
  const main = git ? undefined : mainJujutsuWorkspace(root);
  if (main) return existingRepositoryId(main);
  if (!git) return idFromPath(root);
  return existsSync(join(git.commonDir, "remora-id")) ? storedId(git.commonDir) : undefined;
}

/** Differs once a folder's repository has been made, removed or replaced. Unlike `projectIds`, it writes nothing. */
export function projectStamp({ root, git }: Project): string {
  const ids = git && [git.dir, git.commonDir].map((dir) => readLine(join(dir, "remora-id")));
  return JSON.stringify([root, git, ids]);
}

/** A copied folder brings its id along. It is told from a moved one by the original still being in its place. */
function checkoutIds(gitDir: string): { checkout: string; seed?: string } {
  const id = storedId(gitDir);
  const record = join(gitDir, "remora-place");
  const [place = gitDir, checkout = id, seed] = readLine(record)?.split("\n") ?? [];
  if (place === gitDir && existsSync(record)) return { checkout, seed };
  const isCopy = place !== gitDir && readLine(join(place, "remora-place")) === readLine(record);
  const ids = isCopy ? { checkout: idFromPath(gitDir + checkout), seed: checkout } : { checkout, seed };
  try {
    writeFileSync(`${record}.${process.pid}`, `${[gitDir, ids.checkout, ids.seed ?? ""].join("\n")}\n`);
    renameSync(`${record}.${process.pid}`, record);
  } catch {
    // A git directory that cannot be written gives the same ids the next time.
  }
  return ids;
}

function jujutsuWorkspace(folder: string): string | undefined {
  if (existsSync(join(folder, ".jj/repo"))) return folder;
  return dirname(folder) === folder ? undefined : jujutsuWorkspace(dirname(folder));
}

/** In a workspace that `jj workspace add` made, `.jj/repo` is a file that names the first workspace's `.jj/repo`. */
function mainJujutsuWorkspace(root: string): Project | undefined {
  const link = readLine(join(root, ".jj/repo"));
  const repo = link && resolve(root, ".jj", link);
  return repo && existsSync(join(repo, "store")) ? findProject(join(repo, "../..")) : undefined;
}

function gitDirectory(root: string): string | undefined {
  const entry = join(root, ".git");
  const link = readLine(entry)?.match(/^gitdir: (.+)/)?.[1];
  const dir = link ? resolve(root, link) : entry;
  return existsSync(join(dir, "HEAD")) ? dir : undefined;
}

function storedId(gitDir: string): string {
  const path = join(gitDir, "remora-id");
  if (!existsSync(path)) {
    // A link appears whole or not at all, so two first users agree.
    const draft = `${path}.${process.pid}`;
    try {
      writeFileSync(draft, `${randomBytes(8).toString("hex")}\n`, { flush: true });
      linkSync(draft, path);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") return idFromPath(gitDir);
    } finally {
      if (existsSync(draft)) rmSync(draft);
    }
  }
  return readLine(path)?.match(/^[0-9a-f]{16}$/)?.[0] ?? idFromPath(gitDir);
}

/** For a folder outside git, or a git directory that cannot be written. */
function idFromPath(path: string): string {
  return createHash("sha256").update(path).digest("hex").slice(0, 16);
}

function readLine(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8").trim() : undefined;
}
