import { expect, it } from "vitest";
import { RecentJson } from "./recent-json.ts";

it("shares a value only while its text is the same, and forgets the oldest when it is full", () => {
  const recent = new RecentJson();
  const first = recent.parse("a", "[1]");
  expect(recent.parse("a", "[1]")).toBe(first);
  const second = recent.parse("a", "[2]");
  expect(second).toEqual([2]);
  recent.parse("b", JSON.stringify("x".repeat(2_000_000)));
  expect(recent.parse("a", "[2]")).not.toBe(second);
  expect(recent.parse("a", undefined)).toBeUndefined();
});
