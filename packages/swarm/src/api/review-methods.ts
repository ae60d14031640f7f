import type { ParsedParamsOf, ResultOf } from "@remora/protocol";
import type { ReviewMethods } from "@remora/protocol/internal";
import type { Session } from "../buffers/session.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { Reviews } from "../review/reviews.ts";

type ReviewHandlers = {
  [M in keyof ReviewMethods]: (params: ParsedParamsOf<ReviewMethods[M]>) => Promise<ResultOf<ReviewMethods[M]>>;
};

export function createReviewHandlers(
  { reviews, proposals }: { reviews: Reviews; proposals: Proposals },
  session: Session,
): ReviewHandlers {
  return {
    "changes.sessions": async () => ({ sessions: reviews.sessions() }),
    "changes.list": ({ source }) =>
      "proposal_id" in source ? reviews.listProposal(session, source.proposal_id) : reviews.list(source),
    "changes.see": ({ source, ids }) => reviews.see(source, ids).then(() => ({})),
    "changes.forget": ({ source }) => reviews.forget(source).then(() => ({})),
    "changes.revert": ({ source, ids }) => reviews.revert(session, source, ids),
    "proposal.drop": async ({ proposal_id, ids }) => ({ replaced: await reviews.drop(session, proposal_id, ids) }),
    "proposal.revise": async ({ proposal_id, files }) => ({
      replaced: await proposals.revise(proposal_id, files),
    }),
  };
}
