import { expect, it } from "vitest";
import { renderEvent } from "./render.ts";

it("shows a failed check's error, however long the stack trace below it", () => {
  const output = ["Error: expected 5", ...Array(30).fill("    at run (test.js:1:1)"), "", "Node.js v20"].join("\n");
  const event = { type: "command_result", kind: "check", command: "npm test", passed: false, output } as const;
  expect(renderEvent(event, { colour: false, whole: false })).toBe(
    "  | …\n  | Error: expected 5\n  | Node.js v20\n  failed\n",
  );
  expect(renderEvent(event, { colour: false, whole: true }).match(/at run/g)).toHaveLength(30);
});
