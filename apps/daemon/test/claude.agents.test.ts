import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiError, claudeEnv, skipClaudeDialogs, startAnthropicServer } from "@remora/test-kit/anthropic";
import { sandbox } from "@remora/test-kit/vitest";
import { it } from "vitest";
import { gatedCommand, INSTALL_TIMEOUT_MS, NEVER, openDesk } from "./desk.ts";

it("follows the real Claude Code through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const box = sandbox();
  const { root } = box.project({ "a.txt": "a" });
  const tool = gatedCommand(box);
  let finishSubagent = () => {};
  const options = [
    { label: "Red", description: "one" },
    { label: "Blue", description: "two" },
  ];
  const replies = {
    tool: { calls: [{ name: "Bash", input: { command: tool.command } }] },
    slow: { text: ["Thinking", NEVER] },
    fail: apiError(400, "invalid_request_error", "Scripted failure"),
    ask: {
      calls: [
        {
          name: "AskUserQuestion",
          input: { questions: [{ question: "Which colour?", header: "Pick", options, multiSelect: false }] },
        },
      ],
    },
    delegate: {
      calls: [{ name: "Agent", input: { description: "Help", prompt: "DO:child", subagent_type: "general-purpose" } }],
    },
    child: { text: [new Promise((resolve) => (finishSubagent = resolve)), "Helped."] },
    serve: { calls: [{ name: "Bash", input: { command: "touch up; sleep 60", run_in_background: true } }] },
  };
  const server = await startAnthropicServer(box, ({ body }) => {
    const last = JSON.stringify(body.messages.findLast(({ role }) => role === "user"));
    const word = body.tools?.length && [...last.matchAll(/DO:(\w+)/g)].at(-1)?.[1];
    return replies[word] ?? { text: "Done." };
  });
  skipClaudeDialogs(box, root);
  const { tmux, say, sees, shows } = await openDesk(box, "claude", { cwd: root, env: claudeEnv(box, server) });
  const start = async () => {
    tmux.enter("%0", "clear; claude --model claude-sonnet-4-5 --permission-mode default");
    await sees("❯");
    await shows("idle");
  };

  await start();
  await say("DO:tool");
  await shows("waiting permission");
  await sees("proceed?");
  await say("");
  await tool.hasStarted();
  await shows("working");
  writeFileSync(tool.gate, "");
  await shows("waiting done");

  await say("DO:slow");
  await shows("working");
  tmux.keys("%0", "Escape");
  await shows("idle");
  tmux.keys("%0", "C-u");

  await say("DO:ask");
  await shows("waiting question");
  await sees("Which colour?");
  await say("");
  await shows("waiting done");

  await say("DO:delegate");
  await sees("Waiting for 1 background agent");
  await shows("working");
  finishSubagent();
  await shows("waiting done");

  await say("DO:fail");
  await shows("waiting error");
  await say("/clear");
  await shows("idle");

  await say("DO:serve");
  await shows("waiting permission");
  await sees("proceed?");
  await say("");
  await shows("waiting done");
  tmux.run("respawn-pane", "-k", "-t", "%0");
  await shows(undefined);

  await start();
  const sessions = readdirSync(join(box.home, ".claude/sessions")).map((name) => Number.parseInt(name, 10));
  process.kill(Math.max(...sessions.filter(Boolean)), "SIGKILL");
  await shows(undefined);
});
