import { RemoraError } from "./error.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** A timer cannot be set much further ahead. */
const MAX_MS = 24 * 86_400_000;

export const DURATION_PATTERN = /^(\d+(\.\d+)?(ms|s|m|h|d) ?)+$/;
export const A_DURATION = "a duration such as 90s, 30m or 1h30m, of at most 24d";

/** Milliseconds from a duration as remora.yaml writes it: `90s`, `30m` or `1h30m`. */
export function parseDuration(text: string): number {
  const ms = millisecondsIn(text);
  if (ms === undefined) throw new RemoraError("invalid_params", `"${text}" is not ${A_DURATION}.`);
  return ms;
}

export function millisecondsIn(text: string): number | undefined {
  if (!DURATION_PATTERN.test(text.trim())) return undefined;
  const parts = [...text.matchAll(/([\d.]+)([a-z]+)/g)];
  const total = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  return total >= 1 && total <= MAX_MS ? Math.round(total) : undefined;
}
