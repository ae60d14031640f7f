import { randomInt } from "node:crypto";

const RUN_LENGTH = 36 ** 4;

/** A short random id, such as `p3k9x0qa`. */
export function randomId(prefix: string, length = 7): string {
  return (
    prefix +
    randomInt(36 ** length)
      .toString(36)
      .padStart(length, "0")
  );
}

/** Agent ids: a random stem, so that worktrees do not collide, and a counter, so that SQLite appends. */
export function createAgentIds(): () => string {
  let stem = "";
  let count = 0;
  return () => {
    if (count % RUN_LENGTH === 0) stem = randomId("a");
    return stem + (count++ % RUN_LENGTH).toString(36).padStart(4, "0");
  };
}
