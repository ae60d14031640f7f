import { kindOf } from "../analysis/identity/likeness.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { EXPORTS, Head, type Outline } from "../analysis/model/facts.ts";
import { mentions } from "../analysis/model/uses.ts";
import { type Checkout, readOrNot } from "../files/checkout.ts";
import type { Ripple } from "../store/ripple.ts";
import type { Store } from "../store/store.ts";
import { describeLoss, judgeUse, type Verdict } from "./verdict.ts";

type Judge = (ripple: Ripple, caller: CodeAgent, target: CodeAgent) => Verdict;

/** Decides whether a caller needs mail, from the index as it is now. `edited` holds the agents that have just changed. */
export function createJudge(store: Store, checkout: Checkout, edited: ReadonlySet<string>): Judge {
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
  const isHalfTyped = (agent: CodeAgent): boolean => {
    const line = errorLineOf(agent.path);
    if (line === undefined) return false;
    if (agent.orphaned !== null) return hasWord(textOf(agent.path), agent.name);
    if (agent.shape === null && kindOf(agent) === "function") return true;
    return agent.type !== "file" && line >= agent.startLine && line <= agent.endLine;
  };
  const outlineOf = memoize((path): Outline | null => JSON.parse(store.files.outline(path) ?? "null"));
  // A function that is now the result of `memo(…)` or `partial(…)` is no agent, but its name is still there.
  const isNowVariable = ({ oldPath, oldName }: Ripple, target: CodeAgent): boolean => {
    if (target.orphaned === null && target.name === oldName && target.path === oldPath) return false;
    const name = target.qualifiedName.slice(0, -target.name.length) + oldName;
    const aliases = new Map(Object.entries(outlineOf(oldPath)?.aliases ?? {}));
    const trails = aliases.get(name) ?? aliases.get(`${EXPORTS}.${name}`);
    const isDangling = (trail: string[]): boolean =>
      trail.at(-1) === oldName && (trail[0]?.startsWith(Head.module) || trail.length === 2);
    return trails !== undefined && !trails.some(isDangling);
  };
  const newNamesOf = memoize((name) => store.events.formerlyNamed(name).map((id) => store.agents.get(id)?.name));
  const onlyRenamesTypes = ({ oldSignature }: Ripple, { signature }: CodeAgent): boolean => {
    const [before = [], after = []] = [oldSignature, signature].map((text) => text.split(/([^\p{L}\p{N}_$]+)/u));
    if (oldSignature === signature || before.length !== after.length) return false;
    return before.every((word, index) => word === after[index] || newNamesOf(word).includes(after[index]));
  };
  const comesFromLibrary = ({ oldPath, oldName }: Ripple, caller: CodeAgent): boolean =>
    [...foreignImportsOf(oldPath), ...foreignImportsOf(caller.path)].some((text) => hasWord(text, oldName));

  return (ripple, caller, target) => {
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
