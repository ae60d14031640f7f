// A repository's worktrees, and git's own merge of three texts.
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";

export interface WorktreeEntry {
  root: string;
  /** Its branch, or its folder if it has none. */
  name: string;
  commit: string;
}

/** Those whose folder is there and that have a commit, with the main one first. */
export async function listWorktrees(checkout: Checkout): Promise<WorktreeEntry[]> {
  const records = (await checkout.git(["worktree", "list", "--porcelain"])).stdout.toString().split("\n\n");
  return records.flatMap((record) => {
    const field = (name: string) => new RegExp(`^${name} (.*)`, "m").exec(record)?.[1];
    const [root, commit] = [field("worktree"), field("HEAD")];
    if (!root || !commit || /^0+$/.test(commit) || !existsSync(join(root, ".git"))) return [];
    return { root, commit, name: field("branch")?.replace("refs/heads/", "") ?? root };
  });
}

/** Where the texts conflict, the result has `theirs`. The line is the first such place in it. */
export async function mergeTexts(
  checkout: Checkout,
  base: string,
  ours: string,
  theirs: string,
): Promise<{ text: string; conflictLine: number | undefined }> {
  const folder = await mkdtemp(join(tmpdir(), "remora-merge-"));
  try {
    const files = Object.entries({ ours, base, theirs }).map(([name, text]) => ({ path: join(folder, name), text }));
    await Promise.all(files.map(({ path, text }) => writeFile(path, text)));
    const favouring = async (side: string): Promise<string> =>
      (await checkout.git(["merge-file", "--stdout", side, ...files.map(({ path }) => path)])).stdout.toString();
    const [text, other] = await Promise.all([favouring("--theirs"), favouring("--ours")]);
    const lines = other.split("\n");
    return {
      text,
      conflictLine: text === other ? undefined : text.split("\n").findIndex((line, at) => line !== lines[at]) + 1 || 1,
    };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
