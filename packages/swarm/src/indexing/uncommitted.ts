import { pairUp } from "../analysis/impact/pair-up.ts";
import { factsOf } from "../analysis/impact/text-comparison.ts";
import { languageOf } from "../analysis/languages/index.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { headOf } from "../files/revision-range.ts";
import { pairOf } from "../files/revisions.ts";
import type { Store } from "../store/store.ts";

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
export async function supersedeUncommitted({ store, checkout, parser, read }: Needs, only?: string[]): Promise<void> {
  const head = checkout.gitDir ? await headOf(checkout) : "empty";
  if (head === "empty") return;
  const pair = await pairOf(checkout, head, "disk");
  const paths = pair.touched.filter((path) => languageOf(path) && (!only || only.includes(path)));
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
