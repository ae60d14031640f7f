import { type Credit, identify } from "../analysis/identity/identify.ts";
import { kindOf } from "../analysis/identity/likeness.ts";
import { LANGUAGES, parserVersionOf, readsReferences } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import { changedLookups } from "../analysis/resolve/lookups.ts";
import type { AgentChange } from "../store/pending-table.ts";
import type { Store } from "../store/store.ts";
import type { LoadedFile } from "./load-file.ts";
import { unpackConstructs } from "./packed-constructs.ts";

export interface IdentityHints {
  unsaved: CodeAgent[] | undefined;
  credits: Credit[] | undefined;
}

/**
 * Makes one text on disk the index's truth, inside the caller's transaction, and says whether that changed anything.
 * What follows from it (moves, edges and mail) is only recorded here, and done by the Settler.
 */
export function commitFile(store: Store, loaded: LoadedFile, hints: IdentityHints, languages = LANGUAGES): boolean {
  const { path } = loaded;
  const stored = store.files.get(path);
  const language = languages.of(path);
  const parser = parserVersionOf(path, languages);
  const parsed = loaded.state === "parsed" ? loaded : undefined;
  const skipped = loaded.state === "skipped" ? loaded.reason : null;
  // An image that somebody opened is no source file that was skipped.
  if (skipped && !language && !stored) return false;
  const stamp = loaded.state === "missing" ? "" : loaded.stamp;
  const hash = parsed?.hash ?? null;
  const isKnown = hash === (stored?.hash ?? null) && skipped === (stored?.skipped ?? null);
  if (loaded.state === "same" || (isKnown && (!stored || stored.parser === parser))) {
    if (stored) store.files.restamp(stored.id, stamp);
    return false;
  }

  // The files of a newly added language were there all along, like those of a first index.
  const isIndexed = store.flag("indexed") && (!language || language.name in store.files.versionsRead());
  const known = stored ? store.agents.everIn(path) : [];
  const born = isIndexed ? store.now() : 0;
  const evidence = { known, ...hints, newId: store.newAgentId, born };
  const agents = parsed ? identify(path, unpackConstructs(parsed.constructs), evidence) : [];
  // A new parser's hashes, and a worktree's differences from the index that it was copied from, are nobody's edits.
  const isQuiet = stored ? stored.parser !== parser || store.flag("seeded") : !isIndexed || store.flag("seeded");
  if (!isQuiet && readsReferences(path)) {
    const live = known.filter(({ orphaned }) => orphaned === null);
    store.pending.supersede(path, stored && store.factsOf(path, live));
  }
  const errorLine = parsed?.errorLine ?? null;
  const fileId = store.files.put({
    path,
    hash,
    stamp,
    skipped,
    parser,
    errorLine,
    agents: agents.length,
  });

  const outline = stored?.parser === parser ? store.files.outline(path) : undefined;
  if (outline !== parsed?.outline && readsReferences(path) && store.edges.exist()) {
    store.edges.invalidate(
      changedLookups(LANGUAGES, path, outline && JSON.parse(outline), parsed && JSON.parse(parsed.outline)),
    );
  }
  store.files.putFacts(fileId, parsed);
  store.contracts.prepareFor(path);

  const record = (change: AgentChange, { id }: CodeAgent): void => store.pending.note(change, id);
  const ownEdits = new Set(hints.credits?.map(({ id, ownHash }) => `${id} ${ownHash}`));
  const before = new Map(known.map((agent) => [agent.id, agent]));
  for (const agent of agents) {
    const old = before.get(agent.id);
    before.delete(agent.id);
    if (!old || differs(old, agent)) store.agents.put(fileId, agent);
    if (isIndexed && old?.orphaned !== null) record(old ? "returned" : "appeared", agent);
    if (!old) continue;
    if (selectorOf(old) !== selectorOf(agent)) {
      store.edges.invalidateCallers(old.id);
      store.notes.follow(old, agent);
    }
    if (isQuiet) continue;
    const isOwnEdit = ownEdits.has(`${agent.id} ${agent.ownHash}`);
    if (old.ownHash !== agent.ownHash) record(isOwnEdit ? "rewritten" : "edited", agent);
    const isType = !["function", "import"].includes(kindOf(old));
    if (isType && old.name !== agent.name) store.events.append("rename", old.id, { name: old.name });
  }

  for (const old of before.values()) {
    if (old.orphaned !== null) continue;
    store.agents.orphan(old, store.now());
    store.edges.invalidateCallers(old.id);
    record("vanished", old);
  }
  return true;
}

function differs(old: CodeAgent, agent: CodeAgent): boolean {
  const keys = Object.keys(agent) as (keyof CodeAgent)[];
  return keys.some((key) => old[key] !== agent[key] && JSON.stringify(old[key]) !== JSON.stringify(agent[key]));
}
