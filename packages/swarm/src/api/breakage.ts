// What the protocol says of callers and of broken uses, whether the graph is whole or not.
import type { Link } from "@remora/protocol";
import { distinct } from "../analysis/impact/impact.ts";
import type { Break } from "../analysis/impact/judge.ts";
import type { Unchecked } from "../analysis/impact/snapshot.ts";
import type { Known } from "../analysis/impact/suspect.ts";
import { usesOf } from "../analysis/impact/users.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Checkout } from "../files/checkout.ts";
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
    unchecked: distinct([...heldBack(checkout), ...verdicts.flatMap(({ unsure }) => unsure ?? [])]),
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

/** Says so if the index stands still. */
export function heldBack(checkout: Checkout): Unchecked[] {
  return checkout.isMidOperation() ? [MID_OPERATION] : [];
}
