// A ripple: the fixes that need no model are made first, and each caller that is still broken then gets a turn.
import { type HostMethods, type ParsedParamsOf, RemoraError } from "@remora/protocol";
import { groupBy } from "../analysis/identity/likeness.ts";
import type { Broken } from "../analysis/mend/bench.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Forecast, Outlook } from "../proposals/forecast.ts";
import { mendMechanically } from "../proposals/mend.ts";
import type { Proposals } from "../proposals/proposals.ts";
import { reasonsFor } from "../proposals/reasons.ts";
import { Workspace } from "../proposals/workspace.ts";
import type { Request } from "../runner/runner.ts";
import type { Store } from "../store/store.ts";
import { brokenBy } from "./breakage.ts";

interface Needs {
  store: Store;
  checkout: Checkout;
  parser: SourceParser;
  indexer: Indexer;
  proposals: Proposals;
  forecast: Forecast;
}

type Scope = Pick<ParsedParamsOf<HostMethods["ripple.run"]>, "proposal_id" | "message"> & {
  source: CodeAgent | undefined;
  signal?: AbortSignal | undefined;
};

export interface Ripple extends Awaited<ReturnType<typeof brokenBy>> {
  request: Omit<Request, "session" | "find" | "wakes">;
  leftovers?: Outlook["leftovers"];
}

/** Does all of a ripple but its turns. Nothing is stored. */
export async function draftRipple(needs: Needs, session: Session, scope: Scope): Promise<Ripple> {
  const { store, parser, proposals, forecast } = needs;
  const { proposal_id, source, message, signal } = scope;
  if (proposal_id && source) throw new RemoraError("usage", "A ripple follows an agent or a proposal, not both.");
  const saved = proposal_id ? undefined : await brokenBy(needs, source);
  const into = proposal_id ? { id: proposal_id, changes: store.proposals.changes(proposal_id) } : undefined;
  const drafting = into
    ? await proposals.reopen(session, into.id)
    : {
        session,
        workspace: new Workspace(parser, store, session),
        follows: [...new Set(saved?.broken.map(({ knew }) => knew.id))],
      };
  if (saved?.broken.length === 0) return { ...saved, request: { jobs: [], mechanical: 0, signal } };

  const { workspace, follows } = drafting;
  const { before, after, fixes } = await mendMechanically(
    { workspace, parser, signal },
    await forecast.judgeOf(drafting),
  );
  const told = into && store.proposals.intent(into.id).words;
  const reasons = reasonsFor(store.proposals);
  const jobs = [...groupBy(own(after.broken), ({ user }) => user.id).values()].flatMap((uses) => {
    const why = [...new Set([...uses.flatMap(reasons), told, message])].flatMap((words) => words || []);
    const breaks = [...new Set(uses.map(({ summary }) => summary))];
    return uses[0] ? { agent: uses[0].user, breaks, why } : [];
  });
  const { broken, unchecked } = saved ?? { broken: own(before.broken), unchecked: before.unchecked };
  const names = new Set(broken.map(({ target, knew }) => (target ?? knew).name));
  const summary = `Follow the change to ${[...names].join(", ")}`;
  const request = { jobs, mechanical: fixes, summary, signal, workspace, follows, into };
  return { broken, unchecked, request, leftovers: after.leftovers };
}

/** An echo is mended with the break that it follows from. */
function own(broken: Broken[]): Broken[] {
  return broken.filter(({ isEcho }) => !isEcho).sort((a, b) => Number(a.user.isTest) - Number(b.user.isTest));
}
