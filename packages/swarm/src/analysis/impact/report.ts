import type { BrokenUse, CodeChange, CodeReport } from "@remora/protocol/internal";
import { labelOf, selectorOf } from "../model/selector.ts";
import { type ConstructChange, compare, hasNewSignature, isEdited } from "./compare.ts";
import { distinct, type Impact, impact } from "./impact.ts";
import { compareTexts, type TextPair, type Tools } from "./text-comparison.ts";

/** What changed between two sets of texts, what that broke, and what could not be checked. */
export async function report(pair: TextPair, tools: Tools): Promise<CodeReport> {
  const comparison = await compareTexts(pair, tools);
  const changes = compare(comparison);
  const { broken, unchecked } = await impact(changes, comparison);
  return {
    changes: changes.map(describeChange),
    broken: broken.map(describeBreak),
    unchecked: distinct([...comparison.unread(), ...unchecked]).sort((a, b) => a.path.localeCompare(b.path)),
  };
}

export function describeChange({ kind, before, after }: ConstructChange): CodeChange {
  const agent = after ? after : before;
  const hasBoth = before !== undefined && after !== undefined;
  const showsSignature = agent.type !== "file" && (!hasBoth || hasNewSignature(before, after));
  return {
    path: agent.path,
    name: labelOf(agent),
    node_type: agent.type,
    change: kind,
    ...(hasBoth && kind !== "modified" && isEdited(before, after) && { edited: true }),
    ...(hasBoth && before.path !== after.path && { old_path: before.path }),
    ...(hasBoth && labelOf(before) !== labelOf(after) && { old_name: labelOf(before) }),
    ...(before && showsSignature && { old_signature: before.signature }),
    ...(after && showsSignature && { new_signature: after.signature }),
    ...(before && { old_lines: [before.startLine, before.endLine] }),
    ...(after && { lines: [after.startLine, after.endLine] }),
  };
}

export function describeBreak({
  user,
  line,
  column,
  summary,
  certain,
  target,
  knew,
}: Impact["broken"][number]): BrokenUse {
  return {
    path: user.path,
    line,
    column: column + 1,
    agent: selectorOf(user),
    target: target ? selectorOf(target) : selectorOf(knew),
    summary,
    certain,
  };
}
