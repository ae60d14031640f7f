import { percentile } from "../measure.ts";
import { type Answer, describeEntry } from "./check.ts";
import { BREAKING, type CompilerError, HARMLESS } from "./language.ts";

/** A mutation that the compiler confirmed, and what Remora said of it. It is harmless if it has no errors. */
export interface Trial {
  id: string;
  language: string;
  project: string;
  kind: string;
  diff: string;
  errors: CompilerError[];
  answer: Answer;
}

/** A compiler and Remora may each point at another line of one call or declaration. */
const NEAR_LINES = 3;

/** The entries that count: for a break those near a new error, and for a harmless change all. */
function alarms({ errors, answer }: Trial): Answer["broken"] {
  if (errors.length === 0) return answer.broken;
  return answer.broken.filter(({ path, line }) =>
    errors.some((error) => error.path === path && Math.abs(error.line - line) <= NEAR_LINES),
  );
}

export const isMiss = (trial: Trial): boolean => trial.errors.length > 0 && alarms(trial).length === 0;
export const isFalseAlarm = (trial: Trial): boolean => trial.errors.length === 0 && alarms(trial).length > 0;

export function describeTrial({ id, project, kind, diff, errors, answer }: Trial): string {
  return [
    `\n── ${project}, ${kind}: --project ${project} --mutation ${id}`,
    diff,
    ...errors.slice(0, 4).map(({ path, line, message }) => `  compiler: ${path}:${line}: ${message.split("\n")[0]}`),
    ...(errors.length > 4 ? [`  compiler: and ${errors.length - 4} more`] : []),
    ...answer.broken.map((entry) => `  remora: ${describeEntry(entry)}`),
    ...answer.unchecked.map(({ path, reason }) => `  unchecked: ${path}: ${reason}`),
  ].join("\n");
}

export function report(trials: Trial[]): string {
  const languages = [...new Set(trials.map(({ language }) => language))];
  const row = (label: string, cells: string[]): string =>
    (label.padEnd(72) + cells.map((cell) => cell.padEnd(18)).join("")).trimEnd();
  const byLanguage = (label: string, chosen: Trial[], cell: (trials: Trial[]) => string): string => {
    const columns = [...languages.map((name) => chosen.filter(({ language }) => language === name)), chosen];
    return row(
      label,
      columns.map((column) => (column.length > 0 ? cell(column) : "-")),
    );
  };
  const table = (title: string, kinds: Record<string, string>): string[] => {
    const chosen = trials.filter(({ kind }) => kind in kinds);
    const rows = Object.entries(kinds).flatMap(([name, label]) => {
      const ofKind = chosen.filter(({ kind }) => kind === name);
      return ofKind.length > 0 ? byLanguage(`  ${name.padEnd(19)}${label}`, ofKind, counts) : [];
    });
    const totals = [byLanguage("  All", chosen, counts), byLanguage("", chosen, shares)];
    return ["", row(title, [...languages, "all"]), ...rows, ...totals];
  };
  return [
    ...table("Breaks caught (as certain). Target: at least 90%", BREAKING),
    ...table("False alarms (certain ones). Target: at most 2%", HARMLESS),
    "",
    byLanguage("Median time of a check. Target: under 1,000 ms", trials, medianTime),
  ].join("\n");
}

function tally(trials: Trial[]): { any: number; certain: number } {
  const raised = trials.map(alarms).filter((entries) => entries.length > 0);
  return { any: raised.length, certain: raised.filter((entries) => entries.some(({ certain }) => certain)).length };
}

function counts(trials: Trial[]): string {
  const { any, certain } = tally(trials);
  return `${any} (${certain}) of ${trials.length}`;
}

function shares(trials: Trial[]): string {
  const { any, certain } = tally(trials);
  const percent = (count: number): string => `${((100 * count) / trials.length).toFixed(1)}%`;
  return `${percent(any)} (${percent(certain)})`;
}

function medianTime(trials: Trial[]): string {
  const times = trials.map(({ answer }) => answer.milliseconds);
  return `${Math.round(percentile(times, 50))} ms`;
}
