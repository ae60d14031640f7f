import { RemoraError } from "@remora/protocol";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** A timer cannot be set much further ahead. */
const MAX_MS = 24 * 86_400_000;

/** Milliseconds from `90s`, `30m` or `1h30m`. */
export function parseDuration(text: string): number {
  const parts = [...text.matchAll(/\s*(\d+(?:\.\d+)?)(ms|s|m|h|d)\s*/gy)];
  const total = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  const isWhole = parts.map(([part]) => part).join("") === text;
  if (isWhole && total >= 1 && total <= MAX_MS) return Math.round(total);
  throw new RemoraError("invalid_params", `"${text}" is not a duration such as 90s, 30m or 1h30m, of at most 24d.`);
}
