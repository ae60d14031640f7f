// Whether a fact deserves a badge. What is broken is the judge's to say, and this never overrules it.
import type { Message } from "@remora/protocol";
import type { Break, Verdict } from "../analysis/impact/judge.ts";
import type { StoredSuspect } from "../store/suspect-table.ts";

export type MailStep =
  | { action: "forget" }
  /** Store it as it is, to be judged again. */
  | { action: "keep" }
  | { action: "announce"; content: Message["content"] };

export interface Circumstances {
  /** The user is gone, but is of a kind that may be pasted elsewhere, still broken. */
  mayReturn: boolean;
  /** What changed is as it was committed, so its author has presumably seen to what we only guess at. */
  isCommitted: boolean;
}

export function planMail(verdict: Verdict<StoredSuspect>, { mayReturn, isCommitted }: Circumstances): MailStep {
  const { suspect, unsure } = verdict;
  const worst = worstOf(verdict);
  if (!worst)
    return { action: unsure || verdict.breaks.length > 0 || (mayReturn && suspect.announced) ? "keep" : "forget" };
  if (suspect.isDismissed && (!worst.certain || isCommitted)) return { action: "forget" };
  if (!worst.certain && !suspect.announced && !suspect.wasSeen && isCommitted) return { action: "forget" };
  if (worst.summary === suspect.announced) return { action: "keep" };
  const content = {
    type: "dependency_changed" as const,
    summary: worst.summary,
    path: (worst.isLoss ? undefined : worst.target?.path) ?? suspect.knew.path,
    old_signature: suspect.knew.signature,
    new_signature: worst.target?.signature ?? null,
  };
  return { action: "announce", content };
}

/** Whether `isCommitted` can change the plan. Finding that out takes git, which most saves need not wait for. */
export function dependsOnCommits(verdict: Verdict<StoredSuspect>): boolean {
  const plan = (isCommitted: boolean) => planMail(verdict, { mayReturn: false, isCommitted }).action;
  return plan(true) !== plan(false);
}

/** An echo needs no mending of its own, so it is never the one. */
export function worstOf({ breaks }: Verdict): Break | undefined {
  const own = breaks.filter(({ isEcho }) => !isEcho);
  return own.find(({ certain }) => certain) ?? own[0];
}
