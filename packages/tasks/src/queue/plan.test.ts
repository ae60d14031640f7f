import { expect, it } from "vitest";
import { parentsFirst, planQueue } from "./plan.ts";

/** Each task is `id status parent…`, oldest first. */
function plan(lines: string[], maxRunning = null, unable = "") {
  const entries = lines.map((line, created_at) => {
    const [id, status, ...awaits] = line.split(" ");
    return { id, status, awaits, created_at, canStart: id !== unable };
  });
  const turns = [...planQueue(entries.toReversed(), maxRunning)];
  return Object.fromEntries(turns.map(([id, { type, reason }]) => [id, reason ? `${type}: ${reason}` : type]));
}

it("starts a task when all of its parents are done", () => {
  expect(plan(["a done", "b pending", "c queued a", "d queued a b", "e queued c"])).toEqual({
    c: "start",
    d: "wait: It waits for b, which is pending.",
    e: "wait: It waits for c, which is queued.",
  });
});

it("gives free places to the oldest that are ready and have a process", () => {
  const lines = ["a running", "b queued a", "c queued", "d queued"];
  expect(plan(lines, 2)).toMatchObject({ c: "start", d: expect.stringContaining("max_running is 2") });
  expect(plan(lines, 2, "c")).toMatchObject({ d: "start" });
});

it("holds up only what comes after a parent that has stopped, and says why", () => {
  expect(plan(["a failed", "b running", "c queued b a", "d queued c", "e queued gone", "f queued"])).toEqual({
    c: "stuck: It waits for a, which has failed. Resume that, and this one follows.",
    d: "stuck: It waits for c, which is held up itself.",
    e: expect.stringMatching(/^stuck: .*gone, which was removed/),
    f: "start",
  });
});

it("merges parents first, each task once, and otherwise as asked", () => {
  const [a, b, c, d] = Object.entries({ a: ["absent"], b: ["a"], c: ["b"], d: [] }).map(([id, after]) => ({
    id,
    after,
  }));
  expect(parentsFirst([d, c, a, b, d])).toEqual([d, a, b, c]);
});
