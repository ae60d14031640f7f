import { confirm, isCancel } from "@clack/prompts";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import {
  applyChange,
  chooseTargets,
  describeChange,
  type Plan,
  planSetup,
  type Target,
  withAgentVersions,
} from "@remora/setup";
import { print, warn } from "../../output.ts";
import { thisMachine } from "./machine.ts";

export interface SetupOptions {
  yes?: boolean;
  dryRun?: boolean;
  uninstall?: boolean;
}

/** Shows each target's changes, asks, and applies them. A target that fails does not stop the others. */
export async function runSetup(names: string[], { yes, dryRun, uninstall }: SetupOptions): Promise<void> {
  // Claude Code's hooks depend on its version.
  const needsVersion = !uninstall && (names.length === 0 || names.includes("claude") || names.includes("feedback"));
  const machine = await withAgentVersions(thisMachine(), needsVersion ? ["claude"] : []);
  const action = uninstall ? "uninstall" : "install";
  const targets = chooseTargets(machine, names, action);
  const onlyShows = dryRun || (!yes && !process.stdin.isTTY);
  const unapplied: Target[] = [];
  const advice: string[] = [];
  let hasChanged = false;

  for (const target of targets) {
    const plan = planSetup(machine, target, action, unapplied);
    const hasChanges = plan.changes.length > 0;
    if (hasChanges || !uninstall || plan.problems.length > 0) show(plan);
    if (plan.problems.length > 0) continue;
    if (onlyShows) {
      if (hasChanges) unapplied.push(target);
      continue;
    }
    // Everything else points at the launchers, which come first.
    const isNeeded = !uninstall && target === targets[0];
    if (hasChanges && !yes && !(await ask(`${uninstall ? "Remove" : "Set up"} ${target.name}?`))) {
      if (isNeeded) return print("The other targets need the launchers, so nothing was changed.");
      continue;
    }
    try {
      for (const change of plan.changes) applyChange(change);
      hasChanged ||= hasChanges;
      const done = hasChanges || !uninstall ? await target.activate?.(machine, action) : undefined;
      if (done) print(`  ${done}`);
      if (!uninstall) advice.push(...(target.advice?.(machine) ?? []));
    } catch (error) {
      if (!errorCode(error) || (isNeeded && errorCode(error) === "write_failed")) throw error;
      fail(errorMessage(error));
    }
  }

  if (!dryRun && unapplied.length > 0) {
    throw new RemoraError("usage", "There is no terminal to ask on, so nothing was changed. Add --yes.");
  }
  print();
  for (const line of advice) print(line);
  if (process.exitCode) print("Some of it is not done: see above, then run this again.");
  else if (hasChanged) print(uninstall ? "Removed." : "Done. `remora doctor` checks it all.");
  else print(unapplied.length > 0 ? "This was a dry run, so nothing was changed." : "Nothing was changed.");
}

function show({ target, changes, problems }: Plan): void {
  print(`${target.name}: ${changes.length + problems.length === 0 ? "already set up" : target.summary}`);
  for (const problem of problems) fail(`${problem} Nothing is changed for ${target.name}.`);
  if (problems.length === 0) for (const line of changes.flatMap(describeChange)) print(`  ${line}`);
}

function fail(message: string): void {
  warn(`  ${message}`);
  process.exitCode = 1;
}

async function ask(message: string): Promise<boolean> {
  const answer = await confirm({ message });
  if (isCancel(answer)) throw new RemoraError("cancelled", "Stopped. What you agreed to before has been done.");
  return answer;
}
