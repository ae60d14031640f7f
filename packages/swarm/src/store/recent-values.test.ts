import { expect, it } from "vitest";
import { RecentValues } from "./recent-values.ts";

it("shares a value only while its version is the same, and forgets the oldest when it is full", () => {
  const recent = new RecentValues(10);
  const get = (key, version, value, size = 4) => recent.get(key, version, () => ({ value, size }))?.value;
  expect(get("a", "1", "first")).toBe("first");
  expect(get("a", "1", "unread")).toBe("first");
  expect(get("a", "2", "second")).toBe("second");
  get("b", "1", "large", 7);
  expect(get("a", "2", "read again")).toBe("read again");
  expect(get("a", undefined, "unread")).toBeUndefined();
});
