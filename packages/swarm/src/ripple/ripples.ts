import { EXPORTS, Head, type Outline } from "../graph/facts.ts";
import { isBreaking } from "../graph/signatures.ts";
import { mentions } from "../graph/uses.ts";
import { kindOf } from "../identity/likeness.ts";
import { type Checkout, readOrNot } from "../indexing/checkout.ts";
import { type AgentRow, labelOf } from "../store/agent-table.ts";
import type { EdgeRow } from "../store/edge-table.ts";
import type { Store } from "../store/store.ts";
import { describeLoss, judgeUse, type Ripple, type Verdict } from "./judge.ts";

/** A head that no longer parses may turn out to be anything, and by then the old one would be forgotten. */
export function signatureBreaks(before: string | null, after: string | null): boolean {
  return before !== after && before !== null && (after === null || isBreaking(JSON.parse(before), JSON.parse(after)));
}

/** Remembers an agent as its callers knew it. An earlier record stays, so repeats fold and a revert withdraws. */
export function recordRipples(store: Store, target: AgentRow, edges: EdgeRow[] = store.edges.to(target.id)): void {
  if (!["function", "import"].includes(kindOf(target)) && store.agents.get(target.id)?.name !== target.name)
    store.events.append("rename", target.id, { name: target.name });
  for (const { fromId, kind, certain, line, written, calls } of edges) {
    store.db.run(
      "INSERT OR IGNORE INTO ripples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
      ...[fromId, target.id, kind, certain, line, written, calls],
      ...[target.name, target.path, target.signature, target.shape],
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
  caller: AgentRow;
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

function createJudge(store: Store, checkout: Checkout, edited: ReadonlySet<string>) {
  const referencesOf = memoize((path) => JSON.parse(store.files.references(path) ?? "null"));
  const errorLineOf = memoize((path) => store.files.get(path)?.errorLine ?? undefined);
  const textOf = memoize((path) => readOrNot(checkout.absolute(path)) ?? "");
  const cameWithCommit = memoize((path) => checkout.cameWithCommit(path));
  // Imports that lead nowhere in the project, and never did.
  const foreignImportsOf = memoize((path) =>
    store.db.column<string>(
      `SELECT signature FROM agents WHERE fileId = (SELECT id FROM files WHERE path = ?) AND type = 'import'
       AND orphaned IS NULL AND id NOT IN (SELECT callerId FROM ripples)
       AND NOT EXISTS (SELECT 1 FROM edges WHERE edges.fileId = agents.fileId AND fromId = agents.id)`,
      path,
    ),
  );
  const isHalfTyped = (agent: AgentRow): boolean => {
    const line = errorLineOf(agent.path);
    if (line === undefined) return false;
    if (agent.orphaned !== null) return hasWord(textOf(agent.path), agent.name);
    if (agent.shape === null && kindOf(agent) === "function") return true;
    return agent.type !== "file" && line >= agent.startLine && line <= agent.endLine;
  };
  const outlineOf = memoize((path): Outline | null => JSON.parse(store.files.outline(path) ?? "null"));
  // A function that is now the result of `memo(…)` or `partial(…)` is no agent, but its name is still there.
  const isNowVariable = ({ oldPath, oldName }: Ripple, target: AgentRow): boolean => {
    if (target.orphaned === null && target.name === oldName && target.path === oldPath) return false;
    const name = target.qualifiedName.slice(0, -target.name.length) + oldName;
    const aliases = new Map(Object.entries(outlineOf(oldPath)?.aliases ?? {}));
    const trails = aliases.get(name) ?? aliases.get(`${EXPORTS}.${name}`);
    const isDangling = (trail: string[]): boolean =>
      trail.at(-1) === oldName && (trail[0]?.startsWith(Head.module) || trail.length === 2);
    return trails !== undefined && !trails.some(isDangling);
  };
  const newNamesOf = memoize((name) => store.events.formerlyNamed(name).map((id) => store.agents.get(id)?.name));
  const onlyRenamesTypes = ({ oldSignature }: Ripple, { signature }: AgentRow): boolean => {
    const [before = [], after = []] = [oldSignature, signature].map((text) => text.split(/([^\p{L}\p{N}_$]+)/u));
    if (oldSignature === signature || before.length !== after.length) return false;
    return before.every((word, index) => word === after[index] || newNamesOf(word).includes(after[index]));
  };
  const comesFromLibrary = ({ oldPath, oldName }: Ripple, caller: AgentRow): boolean =>
    [...foreignImportsOf(oldPath), ...foreignImportsOf(caller.path)].some((text) => hasWord(text, oldName));

  return (ripple: Ripple, caller: AgentRow, target: AgentRow): Verdict => {
    if (isHalfTyped(target) || (caller.orphaned !== null && isHalfTyped(caller))) return "unsure";
    // A caller that was cut may be pasted elsewhere, still broken. An orphan's mail badges nothing meanwhile.
    if (caller.orphaned !== null && caller.type !== "import" && ripple.announced) return "unsure";
    if (caller.orphaned !== null || caller.id === target.id) return "fine";
    const edges = store.edges.from(caller.id);
    const edge =
      edges.find(({ toId }) => toId === target.id) ?? edges.find(({ written }) => written === ripple.written);
    const reached = edge && store.agents.get(edge.toId);
    const wasEdited = edited.has(caller.id);
    const isAccompanied = !ripple.announced && (wasEdited || cameWithCommit(target.path));
    // An import of a name that is gone still has an edge, to the file.
    if (edge && reached && (reached.type !== "file" || target.type === "file")) {
      const verdict = judgeUse(ripple, edge, reached, { wasEdited, isAccompanied });
      return verdict !== "fine" && onlyRenamesTypes(ripple, reached) ? "fine" : verdict;
    }
    if (isHalfTyped(caller)) return "unsure";
    const references = referencesOf(caller.path);
    if (!ripple.certain || !references || !mentions(references, caller.position, ripple.written)) return "fine";
    if (isNowVariable(ripple, target)) return "fine";
    if (target.type !== "method") return comesFromLibrary(ripple, caller) ? "fine" : describeLoss(ripple, target);
    // A method is not imported, so it can move freely, and its name may stand in the caller for another type's.
    const hasOnlyMoved = target.orphaned === null && target.name === ripple.oldName;
    return hasOnlyMoved || isAccompanied ? "fine" : describeLoss(ripple, target);
  };
}

function hasWord(text: string, word: string): boolean {
  return text.split(/[^\p{L}\p{N}_$]+/u).includes(word);
}

function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, { value: T }>();
  return (key) => {
    const entry = known.get(key) ?? { value: compute(key) };
    known.set(key, entry);
    return entry.value;
  };
}
