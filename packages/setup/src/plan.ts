import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import { type Change, planChange } from "./change.ts";
import { SyntaxProblem } from "./edit/text-file.ts";
import type { Action, Machine, Target } from "./target.ts";
import { TARGETS } from "./targets/index.ts";
import { launchers } from "./targets/launchers.ts";

export interface Plan {
  target: Target;
  changes: Change[];
  /** Files that could not be read, by path and line. A plan with any is not to be applied. */
  problems: string[];
}

/** The targets of those names, or else all that apply. The launchers come first, and go last. */
export function chooseTargets(machine: Machine, names: string[], action: Action): Target[] {
  const named = [...new Set(names)].map((name) => {
    const target = TARGETS.find((known) => known.name === name);
    if (target) return target;
    throw new RemoraError(
      "usage",
      `There is no target "${name}". There are: ${TARGETS.map((known) => known.name).join(", ")}.`,
    );
  });
  if (action === "install") {
    return [launchers, ...(named.length > 0 ? named : TARGETS.filter((target) => target.isFound?.(machine)))];
  }
  return [...(named.length > 0 ? named : TARGETS), launchers];
}

/**
 * What a target needs now. The launchers are not removed while anything may point at them, as a file that cannot be
 * read may. `leaving` are the targets that a dry run takes for removed.
 */
export function planSetup(machine: Machine, target: Target, action: Action, leaving: Target[] = []): Plan {
  const plan: Plan = { target, changes: [], problems: [] };
  const mayStay = (other: Target): boolean => {
    const { changes, problems } = planSetup(machine, other, "uninstall");
    return problems.length > 0 || (changes.length > 0 && !leaving.includes(other));
  };
  if (target === launchers && action === "uninstall" && TARGETS.some(mayStay)) return plan;
  for (const rule of target.rules(machine)) {
    try {
      const change = planChange(rule, action);
      if (change) plan.changes.push(change);
    } catch (error) {
      if (!errorCode(error)) throw error;
      plan.problems.push(
        `${rule.path}${error instanceof SyntaxProblem ? `:${error.line}` : ""}: ${errorMessage(error)}`,
      );
    }
  }
  return plan;
}

/** Whether any of it is installed, even by an older version. */
export function isWired(machine: Machine, target: Target): boolean {
  return planSetup(machine, target, "uninstall").changes.length > 0;
}
