// Judges a use of a function that can have overloads, once the function that it meant is no longer among its choices.

import { Mark } from "../model/facts.ts";
import { hasSameParameters, isExactCall } from "../model/overloads.ts";
import { callFits } from "../model/signatures.ts";
import type { Fault } from "./judge-call.ts";
import { describeLoss, renameAt } from "./judge-loss.ts";
import type { Site } from "./sites.ts";
import type { CurrentSnapshot } from "./snapshot.ts";
import type { Suspect } from "./suspect.ts";

/** Whether a site leads to overloads, and none of them is the one that a suspect knew. */
export function hasLeftOverload({ knew }: Suspect, { reaches }: Site, snapshot: CurrentSnapshot): boolean {
  const id = snapshot.agent(knew.id)?.id;
  const isOther = ({ agent }: Site["reaches"][number]) => agent.id !== id && agent.shape?.overload !== undefined;
  return knew.shape?.overload !== undefined && reaches.some(isOther) && !reaches.some(({ agent }) => agent.id === id);
}

export function judgeLeftOverload(suspect: Suspect, site: Site, snapshot: CurrentSnapshot): Fault | undefined {
  const { knew } = suspect;
  const { call, reaches } = site;
  const [before, target] = [knew.shape, snapshot.agent(knew.id)];
  if (!call || !before || !reaches.some(({ certain }) => certain)) return undefined;
  const shapes = reaches.flatMap(({ agent }) => agent.shape ?? []);
  const fitting = shapes.filter((shape) => callFits(shape, call));
  const isAsBefore = callFits(before, call) && suspect.calls.some(({ hash }) => hash === call.hash);
  const isRenamed = target !== undefined && target.name !== knew.name;
  const isGone = !target || isRenamed || target.path !== knew.path;
  const summary = isGone ? describeLoss(knew, target) : `${knew.signature} is now ${target.signature}`;
  const rename = isRenamed && target.path === knew.path ? renameAt(site, knew, target.name) : undefined;

  if (fitting.length === 0) {
    if (site.mayHaveMoreOverloads && (!isAsBefore || before.isOverride)) return undefined;
    const certain = !site.mayHaveMoreOverloads && !(site.marks & Mark.guarded);
    if (isAsBefore && isGone) return { summary, certain, target, isLoss: true, rename };
    // It may be another call in the same construct, which has a suspect of its own.
    if (suspect.calls.some((old) => !callFits(before, old)) || (isGone && !suspect.isAccompanied)) return undefined;
    const [first] = reaches;
    const misfit =
      shapes.length > 1 ? `fits no overload of ${first?.agent.name}` : `does not fit ${first?.agent.signature}`;
    return { summary: `the call ${misfit}`, certain, target: first?.agent, isLoss: false };
  }
  // A closer overload has been added, or one that is inherited takes the call.
  const stillFits = !isGone && target.shape && callFits(target.shape, call);
  const isTakenOver = fitting.some((shape) => isExactCall(shape, call) || hasSameParameters(shape, before));
  if (!isAsBefore || stillFits || isTakenOver || suspect.isAccompanied || (!target && before.isOverride))
    return undefined;
  return { summary, certain: false, target, isLoss: isGone };
}
