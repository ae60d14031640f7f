import { parseDuration, RemoraError } from "@remora/protocol";
import { canCapMoney } from "./drivers/index.ts";
import type { TaskRecord } from "./task.ts";

const MAX_TEXT_LENGTH = 200_000;

/** What can be set when a task is made, and changed before it is resumed. */
export interface TaskSettings {
  checks?: string[];
  /** Claude Code's permission rules for what it may do unasked, beside editing its worktree and running the checks. */
  allow?: string[];
  model?: string | null;
  maxIterations?: number;
  budgetUsd?: number | null;
  timeout?: string | null;
  /** Whether to try the checks before the first iteration, and stop if one cannot start. */
  preflight?: boolean;
  /** @internal Whether the command line runs it in the background. */
  detached?: boolean;
}

export function applySettings(task: TaskRecord, settings: TaskSettings): void {
  const { checks = task.checks, allow = [], model = task.model, preflight = task.preflight } = settings;
  const { maxIterations = task.max_iterations, budgetUsd = task.budget_usd, timeout = task.timeout } = settings;
  if (!Number.isInteger(maxIterations) || maxIterations < 1) throw invalid("The cap on iterations must be 1 or more.");
  if (budgetUsd !== null && !(Number.isFinite(budgetUsd) && budgetUsd > 0))
    throw invalid("The budget must be above 0.");
  if (budgetUsd !== null && !canCapMoney(task.driver)) {
    const advice =
      "Leave out --budget-usd, or lift tasks.budget_usd with --no-budget. --timeout and --max-iterations hold.";
    throw invalid(`A budget cannot be kept with ${task.driver}, which cannot be told to stop at a cost. ${advice}`);
  }
  if (timeout !== null) parseDuration(timeout);
  task.checks = [...new Set(checks.map((check) => checkedText("A check", check)))];
  task.allow = [...new Set([...task.allow, ...allow])];
  task.model = model;
  task.preflight = preflight;
  task.max_iterations = maxIterations;
  task.budget_usd = budgetUsd;
  task.timeout = timeout;
  task.detached = settings.detached ?? task.detached;
}

export function checkedText(what: string, text: string): string {
  if (text.trim() === "") throw invalid(`${what} is empty.`);
  if (text.includes("\0")) throw invalid(`${what} holds a NUL character. It must be text, in UTF-8.`);
  if (text.length > MAX_TEXT_LENGTH) throw invalid(`${what} is over the limit of ${MAX_TEXT_LENGTH} characters.`);
  return text.trim();
}

function invalid(message: string): RemoraError {
  return new RemoraError("invalid_params", message);
}
