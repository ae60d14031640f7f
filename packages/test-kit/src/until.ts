import { setTimeout as sleep } from "node:timers/promises";

/** Waits until `probe` gives something truthy without throwing, and returns it. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  let cause: unknown;
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(15)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`, { cause });
}
