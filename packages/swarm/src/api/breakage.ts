// What the protocol says of callers and of broken uses, whether the graph is whole or not.
import type { Link } from "@remora/protocol";
import { distinct } from "../analysis/impact/impact.ts";
import type { Break } from "../analysis/impact/judge.ts";
import type { Unchecked } from "../analysis/impact/snapshot.ts";
import type { Known } from "../analysis/impact/suspect.ts";
import { TextSearch } from "../analysis/impact/text-search.ts";
import { usesOf } from "../analysis/impact/users.ts";
import { LANGUAGES, languageOf } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { MAX_DEPTH } from "../analysis/resolve/evaluator.ts";
import type { Checkout } from "../files/checkout.ts";
import { linksTo } from "../files/links.ts";
import { diskTexts, offDisk } from "../files/revisions.ts";
import type { Indexer } from "../indexing/indexer.ts";
import { IndexSnapshot } from "../mail/index-snapshot.ts";
import { worstOf } from "../mail/plan-mail.ts";
import type { Neighbour } from "../store/edge-table.ts";
import type { Store } from "../store/store.ts";
import { callerLink } from "./describe.ts";

interface Needs {
  store: Store;
  checkout: Checkout;
  indexer: Indexer;
}

const MID_OPERATION: Unchecked = {
  path: ".",
  reason:
    "a rebase, merge or revert is open, and the index waits for its end. `remora check` reads the files as they are",
};

/** What is broken now by changes to one agent (or file, or class) or to any: one entry for each user and target. */
export async function brokenBy(
  { store, checkout, indexer }: Needs,
  source: CodeAgent | undefined,
): Promise<{ broken: (Break & { knew: Known })[]; unchecked: Unchecked[] }> {
  const isWithin = (id: string | null | undefined): boolean =>
    !!id && (id === source?.id || isWithin(store.agents.get(id)?.parentId));
  // What is no agent, such as a constant or a construct that the index never saw, lies within what its name says.
  const isNamedWithin = ({ path, qualifiedName }: Known): boolean =>
    path === source?.path && (source.type === "file" || `${qualifiedName}.`.startsWith(`${source.qualifiedName}.`));
  const verdicts = (await indexer.review()).filter(
    ({ suspect: { knew, origin }, unsure }) =>
      !source || isWithin(knew.id) || isNamedWithin(knew) || (unsure && origin === "invented"),
  );
  const broken = verdicts.flatMap((verdict) => {
    const worst = worstOf(verdict);
    return worst ? { ...worst, knew: verdict.suspect.knew } : [];
  });
  return {
    broken: broken.sort(
      (a, b) =>
        Number(a.user.isTest) - Number(b.user.isTest) || a.user.path.localeCompare(b.user.path) || a.line - b.line,
    ),
    unchecked: distinct([
      ...(checkout.isMidOperation() ? [MID_OPERATION] : []),
      ...verdicts.flatMap(({ unsure }) => unsure ?? []),
    ]),
  };
}

/** One page of an agent's callers: tests last, and guesses after certain ones. */
export async function callersOf(
  { store, checkout, indexer }: Needs,
  agent: CodeAgent,
  { limit, offset }: { limit: number; offset: number },
): Promise<{ callers: Link[]; total: number }> {
  const uses = await indexer.beforeFirstIndex((reach) => usesOf(agent, new IndexSnapshot(store, checkout, reach)));
  if (!uses) {
    await indexer.idle();
    return {
      callers: store.edges.callers(agent.id, limit, offset).map(callerLink),
      total: store.edges.countCallers(agent.id),
    };
  }
  const users = new Map<string, Neighbour>();
  for (const { site, certain } of uses) {
    const { user, line } = site;
    if (user.id === agent.id || (user.type === "import" && agent.type !== "file")) continue;
    const known = users.get(user.id) ?? { ...user, isTest: Number(user.isTest), certain: 0, line };
    users.set(user.id, { ...known, certain: Math.max(known.certain, Number(certain)) });
  }
  const all = [...users.values()].sort(
    (a, b) => a.isTest - b.isTest || b.certain - a.certain || a.path.localeCompare(b.path) || a.line - b.line,
  );
  return { callers: all.slice(offset, offset + limit).map(callerLink), total: all.length };
}

/** The files that spell an agent's name, but whose use of it the graph cannot show. */
export async function unseenUsersOf({ store, checkout }: Needs, { name, path, type }: CodeAgent): Promise<Unchecked[]> {
  const cutOff = new Set(store.edges.filesThatMayUse([]));
  const skipped = new Set(store.files.skipped().map((file) => file.path));
  const paths = (await checkout.files()).filter((each) => !languageOf(each) || skipped.has(each) || cutOff.has(each));
  const search = new TextSearch(diskTexts(checkout, paths), LANGUAGES, async () => undefined);
  const word = type === "file" ? name.replace(/\..*/, "") : name;
  const wanted = { names: [{ name: word, path }], modules: [] };
  const tooFar = await search.search(wanted);
  const { links, sparse } = await offDisk(checkout);
  const leftOut = await new TextSearch(sparse, LANGUAGES, async () => undefined).search(wanted);
  const reason = `it mentions ${word}, and takes names through more than ${MAX_DEPTH} imports or variables in a row`;
  return [
    ...(checkout.isMidOperation() ? [MID_OPERATION] : []),
    ...search.unread,
    ...tooFar.map((each) => ({ path: each, reason })),
    ...leftOut.map((each) => ({ path: each, reason: `it mentions ${word}, but the sparse checkout leaves it out` })),
    ...linksTo(links, [path]),
  ];
}
