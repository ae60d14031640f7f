import { expect, it } from "vitest";
import { payloadSchema } from "./bridge.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { advanceOpenCode, OPENCODE_START, statusOfOpenCode } from "./opencode.ts";
import { agentCandidates, ancestry, parseProcessTable } from "./process.ts";
import { advance, statusOf } from "./turn.ts";

const on = (hook_event_name, fields = {}, bridge = claude) =>
  bridge.signal(payloadSchema.parse({ hook_event_name, ...fields }));
const file = (status, waitingFor) => claude.hintFile.read(JSON.stringify({ status, waitingFor }));
const prompt = on("UserPromptSubmit");
const ask = on("PermissionRequest", { tool_name: "Bash" });
const askOfSubagent = on("PermissionRequest", { tool_name: "Bash", agent_id: "s" });
const stopWithSubagent = on("Stop", { background_tasks: [{ type: "subagent", status: "running" }] });
const reminder = on("Notification", { notification_type: "idle_prompt" });
const failure = (turn_id) =>
  codex.hintFile.read(
    `cut"}\n${JSON.stringify({ payload: { type: "task_complete", turn_id, error: { message: "no" } } })}\n`,
  );
const codexPrompt = on("UserPromptSubmit", { turn_id: "t2" }, codex);

it.each([
  ["another tool ends while a dialog is open", [prompt, ask, on("PostToolUse", { tool_name: "Read" })], "permission"],
  [
    "a subagent's tool ends while the parent asks",
    [prompt, ask, on("PostToolUse", { tool_name: "Bash", agent_id: "s" })],
    "permission",
  ],
  ["one of two dialogs is answered", [prompt, ask, ask, on("PostToolUse", { tool_name: "Bash" })], "permission"],
  ["the parent stops while its subagent asks", [prompt, askOfSubagent, stopWithSubagent], "permission"],
  ["that subagent is answered", [prompt, askOfSubagent, stopWithSubagent, file("waiting"), file("busy")], "working"],
  ["the last subagent is stopped by hand", [prompt, stopWithSubagent, file("idle")], "done"],
  ["the reminder comes while a subagent works", [prompt, stopWithSubagent, reminder], "working"],
  [
    "a hidden subagent runs after the turn",
    [prompt, on("Stop"), on("PreToolUse", { agent_id: "s" }), on("SubagentStop", { agent_id: "s" })],
    "done",
  ],
  ["another hook makes it go on after Stop", [prompt, on("Stop"), on("PreToolUse")], "working"],
  ["it compacts in mid-turn", [prompt, on("SessionStart", { source: "compact" })], "working"],
  ["a tool reports after Esc", [prompt, on("Interrupt"), on("PostToolUse", { tool_name: "Bash" })], "idle"],
  ["Esc sends no event, and the reminder comes", [prompt, reminder], "idle"],
  ["Esc sends no event, and the file turns idle", [prompt, file("idle")], "idle"],
  ["the file is still busy when the dialog's hook comes", [prompt, ask, file("busy")], "permission"],
  [
    "the file turns busy only after a short turn",
    [on("SessionStart"), file("idle"), prompt, on("Stop"), file("busy"), file("idle")],
    "done",
  ],
  ["the user opens /model", [prompt, file("waiting", "dialog open")], "working"],
  ["the user runs /compact", [prompt, on("Stop"), file("idle"), file("busy")], "working"],
  ["a field has an unexpected shape", [prompt, on("Stop", { background_tasks: "none", agent_id: null })], "done"],
  ["Codex's turn fails", [codexPrompt, failure("t2")], "error"],
  ["an earlier turn of Codex failed", [codexPrompt, failure("t1")], "working"],
  [
    "Codex's notify comes after the next prompt",
    [codexPrompt, codex.signal({ type: "agent-turn-complete" })],
    "working",
  ],
  ["Codex asks with no hook", [codexPrompt, codex.readTitle("[ ! ] Action Required | x")], "question"],
  ["Gemini CLI is interrupted", [on("BeforeAgent", {}, gemini), gemini.readTitle("◇  Ready (x)")], "idle"],
])("when %s", (_, signals, expected) => {
  const { state, reason } = statusOf(signals.filter(Boolean).reduce(advance, undefined));
  expect(reason ?? state).toBe(expected);
});

it("keeps OpenCode working until its last session is idle", () => {
  const events = [
    ["session.status", { sessionID: "parent", status: { type: "busy" } }],
    ["session.status", { sessionID: "child", status: { type: "busy" } }],
    ["question.asked", { sessionID: "child", id: "q" }],
    ["question.replied", { sessionID: "child", requestID: "q" }],
    ["session.status", { sessionID: "child", status: { type: "idle" } }],
    ["session.status", { sessionID: "parent", status: { type: "idle" } }],
  ];
  let turn = OPENCODE_START;
  const states = events.map(([type, properties]) => {
    turn = advanceOpenCode(turn, { type, properties });
    return statusOfOpenCode(turn).reason ?? statusOfOpenCode(turn).state;
  });
  expect(states).toEqual(["working", "working", "question", "working", "working", "done"]);
});

it.each([
  [["codex", "-zsh", "tmux"], ["codex"]],
  [
    ["/bin/sh -c hook", "/bin/bash -lc x", "node gemini", "-zsh"],
    ["/bin/sh -c hook", "/bin/bash -lc x", "node gemini"],
  ],
  [["sh agent.sh", "-bash", "tmux"], ["sh agent.sh"]],
  [["ssh host", "-bash"], ["ssh host"]],
  [["-bash", "tmux"], ["-bash"]],
])("looks for the agent among %j", (commands, expected) => {
  expect(agentCandidates(commands.map((command) => ({ command }))).map(({ command }) => command)).toEqual(expected);
});

it("reads ancestors from the system, and from ps where there is no /proc", () => {
  expect(ancestry(process.pid)[0]).toMatchObject({ pid: process.pid, parent: process.ppid });
  const table = parseProcessTable(
    "    1     0    1    0 /sbin/launchd\n  812   790  800   -1 /opt/my tools/codex app-server\n",
  );
  expect(table.get(812)).toEqual({
    pid: 812,
    parent: 790,
    group: 800,
    foreground: -1,
    command: "/opt/my tools/codex app-server",
  });
});
