import { kindOf } from "../analysis/identity/likeness.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { labelOf } from "../analysis/model/selector.ts";
import { isBreaking, type Shape } from "../analysis/model/signatures.ts";
import type { Checkout } from "../files/checkout.ts";
import type { EdgeRow } from "../store/edge-table.ts";
import type { Ripple } from "../store/ripple.ts";
import type { Store } from "../store/store.ts";
import { createJudge } from "./judge.ts";

/** A head that no longer parses may turn out to be anything, and by then the old one would be forgotten. */
export function signatureBreaks(before: Shape | null, after: Shape | null): boolean {
  return before !== null && (after === null || isBreaking(before, after));
}

/** Remembers an agent as its callers knew it. An earlier record stays, so repeats fold and a revert withdraws. */
export function recordRipples(store: Store, target: CodeAgent, edges: EdgeRow[] = store.edges.to(target.id)): void {
  if (!["function", "import"].includes(kindOf(target)) && store.agents.get(target.id)?.name !== target.name)
    store.events.append("rename", target.id, { name: target.name });
  for (const { fromId, kind, certain, line, written, calls } of edges) {
    store.db.run(
      "INSERT OR IGNORE INTO ripples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
      ...[fromId, target.id, kind, certain, line, written, calls],
      ...[target.name, target.path, target.signature, target.shape && JSON.stringify(target.shape)],
    );
  }
}

/** Sends, rewords or withdraws the mail of each ripple with an end in one of `paths`. Returns what it sent. */
export function reviewRipples(
  store: Store,
  checkout: Checkout,
  paths: ReadonlySet<string> | "all",
  edited: ReadonlySet<string>,
): { path: string; callerId: string }[] {
  const ripples =
    paths === "all"
      ? store.db.all<Ripple>("SELECT * FROM ripples")
      : store.db.all<Ripple>(
          `WITH touched AS (SELECT files.id FROM json_each(?) JOIN files ON files.path = value)
           SELECT * FROM ripples WHERE (SELECT fileId FROM agents WHERE id = callerId) IN touched
           OR (SELECT fileId FROM agents WHERE id = targetId) IN touched`,
          JSON.stringify([...paths]),
        );
  const judge = createJudge(store, checkout, edited);
  return ripples.flatMap((ripple) => {
    const { callerId, targetId } = ripple;
    const [caller, target] = [store.agents.get(callerId), store.agents.get(targetId)];
    const verdict = caller && target ? judge(ripple, caller, target) : "fine";
    if (verdict === "fine") {
      store.db.run("DELETE FROM ripples WHERE callerId = ? AND targetId = ?", callerId, targetId);
      store.events.withdraw(callerId, targetId);
    }
    if (typeof verdict === "string" || !target || verdict.summary === ripple.announced) return [];
    store.db.run(
      "UPDATE ripples SET announced = ? WHERE callerId = ? AND targetId = ?",
      verdict.summary,
      callerId,
      targetId,
    );
    const mail = { from_agent: targetId, from_name: labelOf(target), action: "notify" as const, content: verdict };
    store.events.deliver(callerId, mail, { topic: targetId });
    return { path: verdict.path ?? target.path, callerId };
  });
}

export interface OpenRipple {
  caller: CodeAgent;
  targetId: string;
  /** The line of the use. */
  line: number;
  summary: string;
}

/** The callers whose `dependency_changed` mail is unread. */
export function openRipples(store: Store): OpenRipple[] {
  const ripples = store.db.all<Ripple>(
    "SELECT ripples.* FROM ripples JOIN inbox ON agentId = callerId AND topic = targetId WHERE read = 0",
  );
  return ripples
    .flatMap(({ callerId, targetId, line, announced }) => {
      const caller = store.agents.get(callerId);
      if (!caller || caller.orphaned !== null) return [];
      const current = store.edges.from(callerId).find((edge) => edge.toId === targetId)?.line ?? line;
      const isInside = current >= caller.startLine && current <= caller.endLine;
      return { caller, targetId, line: isInside ? current : caller.nameLine, summary: announced ?? "" };
    })
    .sort((a, b) => a.caller.path.localeCompare(b.caller.path) || a.line - b.line);
}

/** The user has dealt with this mail, so the next change is measured from today's signature. */
export function forgetRipples(store: Store, callerId: string | undefined): void {
  store.db.run("DELETE FROM ripples WHERE callerId = coalesce(?, callerId)", callerId ?? null);
}

/** Makes a proposal's mail unread again when the proposal is turned down, since its calls are still broken. */
export function reopenRipples(store: Store, callerId: string): void {
  const topics = store.db.column<string>("SELECT targetId FROM ripples WHERE callerId = ?", callerId);
  for (const topic of topics) store.events.markUnread(callerId, topic);
}

/** What an agent has been told and has not yet dealt with on disk. */
export function announcedRipples(store: Store, callerId: string): Ripple[] {
  return store.db.all("SELECT * FROM ripples WHERE callerId = ? AND announced IS NOT NULL", callerId);
}

/** Brings back the ripples that an undone proposal had dealt with. Each is announced afresh if it still holds. */
export function restoreRipples(store: Store, ripples: Ripple[]): void {
  for (const ripple of ripples) {
    store.db.run(
      `INSERT OR IGNORE INTO ripples VALUES (@callerId, @targetId, @kind, @certain, @line, @written, @calls,
       @oldName, @oldPath, @oldSignature, @oldShape, @announced)`,
      { ...ripple, announced: "undone" },
    );
  }
}
