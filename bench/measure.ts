export interface Figure {
  work: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
  /** The raw times behind a ratio, and the like. */
  detail?: string;
}

/** The default export of each file in `suites/`. */
export type Suite = () => AsyncIterable<Figure>;

/** Milliseconds that `work` takes. */
export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The nearest-rank percentile. */
export function percentile(samples: number[], percent: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil((percent / 100) * sorted.length) - 1)] ?? Number.NaN;
}
