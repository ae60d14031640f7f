import { pairUp } from "../analysis/impact/pair-up.ts";
import { factsOf, type TextPair } from "../analysis/impact/text-comparison.ts";
import { readsReferences } from "../analysis/languages/index.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { itemsOf } from "../files/git.ts";
import { headOf } from "../files/revision-range.ts";
import { pairOf } from "../files/revisions.ts";
import { listWorktrees } from "../files/worktrees.ts";
import type { Store } from "../store/store.ts";

/** A branch that differs in more source files is another line of development, and no piece of work. */
const MAX_BRANCH_FILES = 300;

interface Needs {
  store: Pick<Store, "agents" | "pending" | "db">;
  checkout: Checkout;
  parser: SourceParser;
  /** Makes one file current in the index. */
  read(path: string): Promise<unknown>;
}

/**
 * A new index has not seen the saves that came before it. This hands it each uncommitted file's version in HEAD as
 * the one that was superseded, so that those changes are judged like any other. `only` limits it to some files.
 */
export async function supersedeUncommitted(needs: Needs, only?: string[]): Promise<void> {
  const { checkout } = needs;
  const head = checkout.gitDir ? await headOf(checkout) : "empty";
  if (head === "empty") return;
  const pair = await pairOf(checkout, head, "disk");
  const paths = pair.touched.filter((path) => readsReferences(path) && (!only || only.includes(path)));
  await supersede(needs, pair, paths);
}

/** The same for what a linked worktree has committed since it forked from the main one. Says whether it did so. */
export async function supersedeBranch(needs: Needs): Promise<boolean> {
  const { checkout } = needs;
  const [main] = checkout.gitDir ? await listWorktrees(checkout) : [];
  if (!main || main.root === checkout.root || (await headOf(checkout)) === "empty") return false;
  const fork = (await checkout.git(["merge-base", main.commit, "HEAD"])).stdout.toString().trim();
  if (!fork) return false;
  const committed = itemsOf(await checkout.git(["diff-tree", "-r", "-z", "--name-only", fork, "HEAD"]));
  const paths = committed.filter((path) => readsReferences(path));
  if (paths.length === 0 || paths.length > MAX_BRANCH_FILES) return false;
  await supersede(needs, await pairOf(checkout, { tree: fork }, "disk"), paths);
  return true;
}

async function supersede({ store, parser, read }: Needs, pair: TextPair, paths: string[]): Promise<void> {
  const [olds, news] = await Promise.all([pair.before.read(paths), pair.after.read(paths)]);
  const files: { path: string; old: ParsedFile | undefined }[] = [];
  for (const [at, path] of paths.entries()) {
    const old = olds[at];
    if (old?.skipped !== undefined || old?.text === news[at]?.text) continue;
    await read(path);
    files.push({ path, old: old && (await parser.parse(path, old.text).catch(() => undefined)) });
  }
  // Time runs backwards here: the index has the ids, and lends them to the older constructs.
  const agents = pairUp(
    files.map(({ path, old }) => ({ path, before: store.agents.everIn(path), after: old?.constructs ?? [] })),
  );
  store.db.transaction(() => {
    for (const [at, { path, old }] of files.entries()) {
      // A construct that is gone never had an id, so its selector stands in for one.
      const ids = new Map(
        agents[at]?.map((agent) => [agent.id, store.agents.get(agent.id) ? agent.id : selectorOf(agent)]),
      );
      const named = agents[at]?.map((agent) => ({
        ...agent,
        id: ids.get(agent.id) ?? agent.id,
        parentId: ids.get(agent.parentId ?? "") ?? null,
      }));
      store.pending.supersede(path, old && factsOf(path, old, named));
    }
  });
}
