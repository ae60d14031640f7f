import type { CodeAgent } from "../model/code-agent.ts";
import type { Comparison } from "./snapshot.ts";

/** What became of one construct. */
export type ConstructChange =
  | { kind: "added"; before?: undefined; after: CodeAgent }
  | { kind: "removed"; before: CodeAgent; after?: undefined }
  | { kind: "modified" | "renamed" | "moved"; before: CodeAgent; after: CodeAgent };

/**
 * The constructs that differ, in the order of their files and lines. Formatting is no change, and nor is a new place
 * in the same owner. A member that only went along with its class or file is left out.
 */
export function compare({ files }: Pick<Comparison, "files">): ConstructChange[] {
  const olds = new Map(files.flatMap(({ before }) => before?.agents.map((agent) => [agent.id, agent] as const) ?? []));
  const changes: ConstructChange[] = [];
  for (const after of files.flatMap((file) => file.after?.agents ?? [])) {
    const before = olds.get(after.id);
    olds.delete(after.id);
    if (!before) changes.push({ kind: "added", after });
    const kind = before && kindOfChange(before, after);
    if (kind) changes.push({ kind, before, after });
  }
  for (const before of olds.values()) changes.push({ kind: "removed", before });
  const placeOf = (change: ConstructChange): CodeAgent => (change.after ? change.after : change.before);
  return changes.sort((a, b) => {
    const [one, other] = [placeOf(a), placeOf(b)];
    return one.path === other.path ? one.startLine - other.startLine : one.path < other.path ? -1 : 1;
  });
}

/** Whether two heads differ by more than a formatter would make them. */
export function hasNewSignature(before: CodeAgent, after: CodeAgent): boolean {
  const bare = ({ signature }: CodeAgent): string => signature.replace(/,\s*(?=[)\]}>])|[\s"'();]/g, "");
  return before.ownHash !== after.ownHash && bare(before) !== bare(after);
}

/** Whether a construct differs by more than its name and its place. */
export function isEdited(before: CodeAgent, after: CodeAgent): boolean {
  const isRenamed = before.name !== after.name && after.type !== "file";
  return isRenamed ? before.bodyHash !== after.bodyHash : before.ownHash !== after.ownHash;
}

function kindOfChange(before: CodeAgent, after: CodeAgent): "modified" | "renamed" | "moved" | undefined {
  if (before.type === "file" ? before.path !== after.path : before.parentId !== after.parentId) return "moved";
  // A test's title may be a template, whose spelling a formatter changes.
  if (after.isTest && before.ownHash === after.ownHash) return undefined;
  if (before.name !== after.name && after.type !== "import") return "renamed";
  return before.ownHash === after.ownHash ? undefined : "modified";
}
