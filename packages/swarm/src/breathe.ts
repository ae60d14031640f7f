import { setImmediate } from "node:timers/promises";

/** Lets waiting requests be answered. That takes two turns of the event loop: one reads them, the next handles them. */
export async function breathe(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

/** Gives a function for long work to await between its steps. It breathes once the work has run for `sliceMs`. */
export function pace(sliceMs: number): () => Promise<void> {
  let sliceEnd = performance.now() + sliceMs;
  return async () => {
    if (performance.now() < sliceEnd) return;
    await breathe();
    sliceEnd = performance.now() + sliceMs;
  };
}
