// Overload signatures that have come apart from their function, as when only one of the two is renamed.
import type { CodeAgent } from "../../model/code-agent.ts";
import type { Fault } from "../judge-call.ts";
import type { Comparison, CurrentSnapshot, FileFacts } from "../snapshot.ts";
import type { Suspect } from "../suspect.ts";
import { knownOf } from "./holders.ts";
import { type Place, placeOfName } from "./place-of-name.ts";

export function findLoneSignatures(files: Comparison["files"]): Suspect[] {
  return files.flatMap(({ before, after }) => {
    const olds = new Set(loneSignaturesIn(before).map(({ id }) => id));
    return loneSignaturesIn(after).flatMap((user) => {
      const use = { written: [], calls: [], certain: true, isImplied: false, isAccompanied: false, modules: [] };
      const suspect = { userId: user.id, userHash: user.ownHash, knew: knownOf(user), ...use };
      return olds.has(user.id) ? [] : { ...suspect, origin: "reached", isLoneSignature: true };
    });
  });
}

export async function judgeLoneSignature(user: CodeAgent, snapshot: CurrentSnapshot): Promise<(Fault & Place)[]> {
  if (!loneSignaturesIn(await snapshot.file(user.path)).some(({ id }) => id === user.id)) return [];
  const summary = `no implementation of ${user.name} follows its signature`;
  return [{ summary, certain: true, target: user, isLoss: false, ...(await placeOfName(user, snapshot)) }];
}

/** A file with a syntax error may only seem to have them. */
function loneSignaturesIn(file: FileFacts | undefined): CodeAgent[] {
  if (file?.errorLine !== null) return [];
  const names = new Set(file.references.contracts?.marks.flatMap(([name, mark]) => (mark === "bodiless" ? name : [])));
  return names.size > 0 ? file.agents.filter(({ qualifiedName }) => names.has(qualifiedName)) : [];
}
