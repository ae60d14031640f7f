import { expect, it } from "vitest";
import { ClaudeError, type ClaudeEvent } from "./events.ts";
import { EventRouter } from "./router.ts";

async function* run(failure?: Error): AsyncGenerator<ClaudeEvent> {
  yield { type: "text", text: "a" };
  yield { type: "usage", inputTokens: 1, outputTokens: 2 };
  yield { type: "text", text: "b" };
  if (failure) throw failure;
}

it("gives each subscriber its type alone, until it leaves", async () => {
  const router = new EventRouter();
  const seen: unknown[] = [];
  const leave = router.on("text", ({ text }) => seen.push(text) && leave());
  router.on("usage", ({ outputTokens }) => seen.push(outputTokens));
  await router.consume(run());
  expect(seen).toEqual(["a", 2]);
});

it("keeps a subscriber that throws or rejects from harming the others", async () => {
  const problems: unknown[] = [];
  const texts: string[] = [];
  const router = new EventRouter((error) => problems.push(error));
  router.on("text", () => JSON.parse("{"));
  router.on("text", () => Promise.reject(new Error("late")));
  router.on("text", ({ text }) => texts.push(text));
  await router.consume(run());
  expect(texts).toEqual(["a", "b"]);
  expect(problems).toHaveLength(4);
});

it("routes a failure, and throws it", async () => {
  const router = new EventRouter();
  const codes: string[] = [];
  router.on("error", ({ error }) => codes.push(error.code));
  await expect(router.consume(run(new ClaudeError("timeout", "Late.")))).rejects.toThrow("Late.");
  expect(codes).toEqual(["timeout"]);
});
