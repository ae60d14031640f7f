import { readdirSync } from "node:fs";
import { join } from "node:path";
import { apiError, claudeEnv, skipClaudeDialogs, startAnthropicServer } from "@remora/test-kit/anthropic";
import { it } from "vitest";
import { INSTALL_TIMEOUT_MS, NEVER, openDesk, replyTo, setScene } from "./desk.ts";

it("follows the real Claude Code through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const scene = setScene();
  const { box, root, tool } = scene;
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
  const server = await startAnthropicServer(box, ({ body }) =>
    replyTo(body.tools?.length ? body.messages.findLast(({ role }) => role === "user") : "", replies),
  );
  skipClaudeDialogs(box, root);
  const { tmux, say, sees, shows, leads, answerInPicker, approveTool, interrupt } = await openDesk(
    scene,
    "claude",
    claudeEnv(box, server),
  );
  const start = async () => {
    tmux.enter("%0", "clear; claude --model claude-sonnet-4-5 --permission-mode default");
    await sees("❯");
    await shows("idle");
  };

  await start();
  await approveTool("Bash: touch /", () => sees("proceed?"));
  await interrupt();
  tmux.keys("%0", "C-u");

  await leads("DO:ask", "waiting question");
  await sees("Which colour?");
  await answerInPicker("Which colour? (Red / Blue)", "Down", "Enter");
  await sees(/Which colour\? → Blue/);
  await shows("waiting done");

  await say("DO:delegate");
  await sees("Waiting for 1 background agent");
  await shows("working");
  finishSubagent();
  await shows("waiting done");

  await leads("DO:fail", "waiting error");
  await leads("/clear", "idle");

  await leads("DO:serve", "waiting permission");
  await sees("proceed?");
  await leads("", "waiting done");
  tmux.run("respawn-pane", "-k", "-t", "%0");
  await shows(undefined);

  await start();
  const sessions = readdirSync(join(box.home, ".claude/sessions")).map((name) => Number.parseInt(name, 10));
  process.kill(Math.max(...sessions.filter(Boolean)), "SIGKILL");
  await shows(undefined);
});
