import { setImmediate } from "node:timers/promises";

/** Lets waiting requests be answered. That takes two turns of the event loop: one reads them, the next handles them. */
export async function breathe(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
