import type { CodeAgent } from "../model/code-agent.ts";
import type { Construct } from "../model/construct.ts";
import { planReconcile } from "./plan-reconcile.ts";

/** An agent's own edit, as its proposal recorded it. */
export interface Credit {
  id: string;
  qualifiedName: string;
  ownHash: number;
  /** The name that it had before, which an undo brings back. */
  formerName?: string | undefined;
  /** The agent itself, if it took a turn before it was ever saved. Its editor may be gone by the time that it is. */
  unsaved?: CodeAgent;
}

export interface Evidence {
  /** The file's agents as last known, orphans included. */
  known: CodeAgent[];
  /** The agents of an unsaved text of it. They lend their ids to what `known` does not explain. */
  unsaved?: CodeAgent[] | undefined;
  /** An agent that rewrote itself is itself, however little of its name and body is left. */
  credits?: Credit[] | undefined;
  newId(): string;
  /** The birth time of new agents. */
  born: number;
}

/** Gives each construct of one text of a file its id. */
export function identify(path: string, constructs: Construct[], evidence: Evidence): CodeAgent[] {
  const { known, unsaved, credits = [], newId, born } = evidence;
  let matches = known.length > 0 ? planReconcile(known, constructs) : [];
  if (credits.length > 0) {
    const lenders = [...known, ...(unsaved ?? []), ...credits.flatMap((credit) => credit.unsaved ?? [])];
    const lenderOf = new Map(lenders.toReversed().map((agent) => [agent.id, agent]));
    const indexOf = new Map<string | undefined, number>(constructs.map((each, index) => [each.qualifiedName, index]));
    const matched = new Set(matches.map((match) => match?.id));
    for (const { id, qualifiedName, formerName } of credits) {
      const index = indexOf.get(qualifiedName) ?? indexOf.get(formerName);
      if (index === undefined || matches[index] || matched.has(id)) continue;
      matches[index] = lenderOf.get(id);
      matched.add(id);
    }
    matches = planReconcile(known, constructs, matches);
  }
  if (unsaved) matches = planReconcile(unsaved, constructs, matches);

  const births = new Map(known.map((agent) => [agent.id, agent.born]));
  const ids = constructs.map((_, index) => matches[index]?.id ?? newId());
  return constructs.map((construct, position) => ({
    id: ids[position] ?? "",
    path,
    position,
    parentId: ids[construct.parent] ?? null,
    name: construct.name,
    qualifiedName: construct.qualifiedName,
    type: construct.type,
    startLine: construct.startLine,
    endLine: construct.endLine,
    nameLine: construct.nameLine,
    startColumn: construct.startColumn,
    endColumn: construct.endColumn,
    ownHash: construct.ownHash,
    bodyHash: construct.bodyHash,
    size: construct.size,
    sketch: construct.sketch,
    signature: construct.signature,
    shape: construct.shape,
    isTest: construct.isTest,
    born: births.get(ids[position] ?? "") ?? born,
    orphaned: null,
  }));
}
