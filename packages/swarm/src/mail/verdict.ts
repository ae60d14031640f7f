import type { Message } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { CallShape } from "../analysis/model/facts.ts";
import { callFits, isBreaking, type Parameter, type Shape } from "../analysis/model/signatures.ts";
import type { EdgeRow } from "../store/edge-table.ts";
import type { Ripple } from "../store/ripple.ts";

/** `unsure` leaves things as they are until a half-typed file parses again. */
export type Verdict = "fine" | "unsure" | Message["content"];

export interface Circumstances {
  /** The caller has only just changed. */
  wasEdited: boolean;
  /** The change came together with an edit of the caller, or in a commit, whose author has presumably seen to it. */
  isAccompanied: boolean;
}

/** Judges a use that still reaches an agent. */
export function judgeUse(
  ripple: Ripple,
  edge: EdgeRow,
  target: CodeAgent,
  { wasEdited, isAccompanied }: Circumstances,
): Verdict {
  if (edge.kind === "import" || !ripple.oldShape || !target.shape) return "fine";
  const [before, after]: [Shape, Shape] = [JSON.parse(ripple.oldShape), target.shape];
  if (!isBreaking(before, after)) return "fine";
  const calls: CallShape[] = JSON.parse(edge.calls);
  const fits = (shape: Shape): boolean => calls.every((call) => callFits(shape, call));
  if (calls.length > 0 && fits(after) && calls.every((call) => isUnaffected(call, before, after))) return "fine";
  // A new return type, or a function passed as a value, is dealt with outside the arguments.
  const showsInCalls = calls.length > 0 && isBreaking(before, { ...before, parameters: after.parameters });
  const isUpdated = edge.calls !== ripple.calls || !fits(before) || isAccompanied || (wasEdited && !showsInCalls);
  if (fits(after) && isUpdated) return "fine";
  // A likely edge may be another method of the same name, so it takes a call that this very change broke.
  if (!edge.certain && (fits(after) || !fits(before))) return "fine";
  return {
    type: "dependency_changed",
    summary: `${ripple.oldSignature} is now ${target.signature}`,
    path: target.path,
    old_signature: ripple.oldSignature,
    new_signature: target.signature,
  };
}

/** Whether all that changed is what this call does not rely on: a parameter it leaves out, or a name it never spells. */
function isUnaffected({ count, keywords = [], spread }: CallShape, before: Shape, after: Shape): boolean {
  const inOrder = ({ parameters }: Shape): Parameter[] => parameters.filter(({ by }) => !by || by === "either");
  if (spread || count > inOrder(before).length) return false;
  const [olds, news] = [before, after].map((shape) => new Set(shape.parameters.map(({ name }) => name)));
  const hasMoved = ({ name }: Parameter, index: number): boolean => {
    const now = inOrder(after)[index]?.name ?? "";
    return index < count && now !== name && Boolean(news?.has(name) || olds?.has(now));
  };
  if (inOrder(before).some(hasMoved)) return false;
  const given = (shape: Shape): Shape => ({
    ...shape,
    parameters: [
      ...inOrder(shape).slice(0, count),
      ...keywords.flatMap((keyword) => shape.parameters.filter(({ name }) => name === keyword)),
    ].map(({ by: _by, optional: _optional, ...parameter }) => parameter),
  });
  return !isBreaking(given(before), given(after));
}

/** The message for a name that the caller still uses and that no longer reaches the agent. */
export function describeLoss(ripple: Ripple, target: CodeAgent): Message["content"] {
  return {
    type: "dependency_changed",
    summary: `${ripple.oldName} ${fateOf(ripple, target)}`,
    path: ripple.oldPath,
    old_signature: ripple.oldSignature,
    new_signature: target.orphaned === null ? target.signature : null,
  };
}

function fateOf({ oldName, oldPath }: Ripple, { name, path, type, orphaned }: CodeAgent): string {
  if (orphaned !== null) return `was removed from ${type === "file" ? "the project" : oldPath}`;
  if (path !== oldPath)
    return `moved from ${oldPath} to ${path}${name === oldName || type === "file" ? "" : ` as ${name}`}`;
  return name === oldName ? `of ${path} can no longer be reached by that name` : `was renamed to ${name} in ${path}`;
}
