// Constructs that are wrong in themselves, because one of two things that must share a name was renamed.
import type { CodeAgent } from "../../model/code-agent.ts";
import type { Mark } from "../../model/contracts.ts";
import { stemOf } from "../../model/paths.ts";
import type { Fault } from "../judge-call.ts";
import type { Comparison, CurrentSnapshot, FileFacts } from "../snapshot.ts";
import type { Suspect } from "../suspect.ts";
import { knownOf } from "./holders.ts";
import { type Place, placeOfName } from "./place-of-name.ts";

interface Misdeclared {
  user: CodeAgent;
  summary: string;
  /** The name that it must have, if that is known. */
  rightName?: string;
  /** If it is new, it may be no mistake. */
  mayBeMacro?: boolean;
}

export function findMisdeclared(files: Comparison["files"]): Suspect[] {
  const olds = new Set(files.flatMap(({ before }) => misdeclaredIn(before)).map(({ user }) => user.id));
  const oldNames = new Map(files.flatMap(({ before }) => before?.agents ?? []).map(({ id, name }) => [id, name]));
  return files
    .flatMap(({ after }) => misdeclaredIn(after))
    .flatMap(({ user, rightName, mayBeMacro }): Suspect | [] => {
      if (olds.has(user.id) || (mayBeMacro && !oldNames.has(user.id))) return [];
      const use = { written: [], calls: [], certain: true, isImplied: false, isAccompanied: false, modules: [] };
      // To follow its class is mechanical. To take back a name that somebody has just given it is not.
      const successor = (oldNames.get(user.id) ?? user.name) === user.name ? rightName : undefined;
      const suspect = { userId: user.id, userHash: user.ownHash, knew: knownOf(user), ...use };
      return { ...suspect, origin: "reached", isMisdeclared: true, ...(successor && { successor }) };
    });
}

export async function judgeMisdeclared(
  { successor }: Suspect,
  user: CodeAgent,
  snapshot: CurrentSnapshot,
): Promise<(Fault & Place)[]> {
  const found = misdeclaredIn(await snapshot.file(user.path)).find((each) => each.user.id === user.id);
  if (!found) return [];
  const { summary, rightName: to } = found;
  const rename = to && to === successor ? { rename: { from: user.name, to, text: to } } : {};
  return [{ summary, certain: true, target: user, isLoss: false, ...rename, ...(await placeOfName(user, snapshot)) }];
}

/** A file with a syntax error may only seem to have them. */
function misdeclaredIn(file: FileFacts | undefined): Misdeclared[] {
  if (file?.errorLine !== null) return [];
  const marked = (wanted: Mark): CodeAgent[] => {
    const names = new Set(file.references.contracts?.marks.flatMap(([name, mark]) => (mark === wanted ? name : [])));
    return names.size > 0 ? file.agents.filter(({ qualifiedName }) => names.has(qualifiedName)) : [];
  };
  const leftBehind = (user: CodeAgent): Misdeclared => {
    const owner = file.agents.find(({ id }) => id === user.parentId)?.name ?? "";
    const [what, rightName] = user.name.startsWith("~") ? ["destructor", `~${owner}`] : ["constructor", owner];
    return { user, rightName, summary: `the ${what} ${user.name} is not named after its class, ${owner}` };
  };
  return [
    ...marked("bodiless").map((user) => ({ user, summary: `no implementation of ${user.name} follows its signature` })),
    ...marked("misnamed").map(leftBehind),
    ...marked("resultless").map((user) => ({ ...leftBehind(user), mayBeMacro: true })),
    ...marked("namesFile")
      .filter(({ name }) => name !== stemOf(file.path))
      .map((user) => ({ user, summary: `${user.name} is public, so its file must be named after it` })),
  ];
}
