import { RemoraError } from "@remora/protocol";
import type { RevisedFile } from "@remora/protocol/internal";
import { hasConflictMarkers } from "../analysis/text/rebase.ts";
import { normaliseText } from "../analysis/text/text-format.ts";
import type { RevisableChange } from "../store/proposal-table.ts";

/** A proposal's changes with the user's texts in them, and the texts that those replace. */
export function planRevision(
  changes: RevisableChange[],
  files: RevisedFile[],
): { revised: RevisableChange[]; replaced: RevisedFile[] } {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const replaced: RevisedFile[] = [];
  const revised = files.map(({ path, base, content, keep }) => {
    const change = byPath.get(path);
    if (!change) throw new RemoraError("bad_path", `${path} is not part of this proposal.`);
    if (hasConflictMarkers(content) && !hasConflictMarkers(base))
      throw new RemoraError("conflict", `${path} still has conflict markers, so the proposal is as it was.`);
    replaced.push({ path, base: change.base, content: change.content, ...(change.whole && { keep: true }) });
    const next = { ...change, base: normaliseText(base), content: normaliseText(content) };
    const isDropped = next.base === next.content && !(keep && change.whole);
    byPath.set(path, { ...next, isDropped });
    return { ...next, isDropped };
  });
  if ([...byPath.values()].every(({ isDropped }) => isDropped))
    throw new RemoraError("nothing_left", "That would leave nothing of the proposal. Reject it instead.");
  return { revised, replaced };
}
