import { RemoraError } from "@remora/protocol";
import type { RevisedFile } from "@remora/protocol/internal";
import { hasConflictMarkers } from "../analysis/text/rebase.ts";
import { normaliseText } from "../analysis/text/text-format.ts";
import type { FileChange } from "../store/proposal-table.ts";

/** A proposal's changes with the user's texts in them, and the texts that those replace. */
export function planRevision(
  changes: FileChange[],
  files: RevisedFile[],
): { revised: FileChange[]; replaced: RevisedFile[] } {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const replaced: RevisedFile[] = [];
  const revised = files.map(({ path, base, content }) => {
    const change = byPath.get(path);
    if (!change) throw new RemoraError("bad_path", `${path} is not part of this proposal.`);
    if (hasConflictMarkers(content) && !hasConflictMarkers(base))
      throw new RemoraError("conflict", `${path} still has conflict markers, so the proposal is as it was.`);
    replaced.push({ path, base: change.base, content: change.content });
    const next = { ...change, base: normaliseText(base), content: normaliseText(content) };
    byPath.set(path, next);
    return next;
  });
  if ([...byPath.values()].every(({ base, content }) => base === content))
    throw new RemoraError("nothing_left", "That would leave nothing of the proposal. Reject it instead.");
  return { revised, replaced };
}
