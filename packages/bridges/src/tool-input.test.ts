import { expect, it } from "vitest";
import { gemini } from "./gemini.ts";
import { describeRequest } from "./tool-input.ts";

it.each([
  ["Bash", { command: "rm -r build", description: "Tidy up" }, "Bash: rm -r build"],
  ["Write", { file_path: "/shop/a.py", content: "secret" }, "Write: /shop/a.py"],
  ["mcp__db__drop", { table: "users" }, 'mcp__db__drop: {"table":"users"}'],
  ["Bash", { command: ["ls", "-l"] }, 'Bash: {"command":["ls","-l"]}'],
  ["Bash", undefined, "Bash"],
  [
    "AskUserQuestion",
    { questions: [{ question: "Which?", options: [{ label: "A" }, { label: "B" }] }, { question: "Why?" }] },
    "Which? (A / B)\nWhy?",
  ],
])("describes a request for %s with %j", (tool, input, text) => {
  expect(describeRequest(tool, input)).toBe(text);
});

it.each([
  [{ type: "edit", title: "Confirm", filePath: "/shop/a.py", newContent: "secret" }, "edit: /shop/a.py"],
  [{ type: "ask_user", title: "Ask User" }, undefined],
])("describes what Gemini CLI confirms: %j", (details, text) => {
  const signal = gemini.signal({ hook_event_name: "Notification", notification_type: "ToolPermission", details });
  expect(signal).toEqual({ type: "asked", reason: "permission", text });
});

it("cuts a long request, and says so", () => {
  const text = describeRequest("Bash", { command: `x${"😀".repeat(100_000)}` });
  expect(text).toMatch(/^Bash: x😀.*cut here/u);
  expect([text.length, text.isWellFormed()]).toEqual([2000, true]);
});
