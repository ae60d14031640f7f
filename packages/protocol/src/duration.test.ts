import { expect, it } from "vitest";
import { parseDuration } from "./duration.ts";
import { tasksConfigSchema } from "./tasks.ts";

it.each([
  ["250ms", 250],
  ["90s", 90_000],
  ["30m", 1_800_000],
  ["1.5h", 5_400_000],
  ["1h 30m", 5_400_000],
])("reads %s", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

it.each(["", "30", "0s", "-1m", "1m later", "m", "25d"])("refuses %j", (text) => {
  expect(() => parseDuration(text)).toThrow("such as 90s");
});

it.each(["0s", "25d", "soon"])("refuses %j in remora.yaml, and not only once a task has started", (command_timeout) => {
  expect(tasksConfigSchema.safeParse({ command_timeout }).error?.issues).toMatchObject([{ path: ["command_timeout"] }]);
});
