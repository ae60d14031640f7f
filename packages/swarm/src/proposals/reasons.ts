// Keeps the words of a chat with the signatures that it changed, so that their callers can hear why.
import { compare, hasNewSignature } from "../analysis/impact/compare.ts";
import { type DraftEdit, filesEdited } from "../analysis/impact/drafts.ts";
import type { Broken } from "../analysis/mend/bench.ts";
import type { Intent, ProposalTable } from "../store/proposal-table.ts";

export function reshapesIn(edits: DraftEdit[]): NonNullable<Intent["reshapes"]> {
  return compare({ files: filesEdited(edits) }).flatMap(({ kind, before, after }) =>
    before && (kind !== "modified" || hasNewSignature(before, after))
      ? { id: before.id, from: before.signature, to: after?.signature ?? null }
      : [],
  );
}

/** For a broken use, the words of the accepted chats that led from the signature it knew to today's, oldest first. */
export function reasonsFor(proposals: ProposalTable): (use: Broken) => string[] {
  const intents = proposals.acceptedIntents();
  return ({ knew, target }) => {
    const reasons: string[] = [];
    let signature = target?.signature ?? null;
    for (const { words, reshapes = [] } of intents) {
      const step = reshapes.find(({ id, to }) => id === knew.id && to === signature);
      if (!step) continue;
      if (words) reasons.unshift(words);
      signature = step.from;
      if (signature === knew.signature) break;
    }
    return reasons;
  };
}
