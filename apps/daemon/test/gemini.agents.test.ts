import { writeFileSync } from "node:fs";
import { geminiContent } from "@remora/test-kit/gemini";
import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { it } from "vitest";
import { gatedCommand, INSTALL_TIMEOUT_MS, NEVER, openDesk } from "./desk.ts";

it("follows the real Gemini CLI through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const box = sandbox();
  const { root } = box.project({ "a.txt": "a" });
  const tool = gatedCommand(box);
  writeFiles(root, { "tool.sh": tool.command });
  const replies = {
    tool: { calls: [{ name: "run_shell_command", input: { command: "sh tool.sh" } }] },
    slow: { text: [NEVER] },
  };
  const script = ({ body }) => replies[/DO:(\w+)/.exec(JSON.stringify(body.contents.at(-1)))?.[1]] ?? { text: "Done." };
  const server = await startModelServer(box, script, geminiContent);
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: "gemini-api-key" } },
    tools: { useRipgrep: false },
  };
  writeFiles(box.home, {
    ".gemini/settings.json": JSON.stringify(settings),
    ".gemini/trustedFolders.json": JSON.stringify({ [root]: "TRUST_FOLDER" }),
  });
  const env = { GEMINI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: server.url };
  const { tmux, say, sees, shows } = await openDesk(box, "gemini", { cwd: root, env });

  tmux.enter("%0", "gemini --model gemini-2.5-flash");
  await sees("Type your message");
  await shows("idle");
  await say("DO:tool");
  await shows("waiting permission");
  await sees("Allow once");
  await say("");
  await tool.hasStarted();
  await shows("working");
  writeFileSync(tool.gate, "");
  await shows("waiting done");

  await say("DO:slow");
  await shows("working");
  await sees("esc to cancel");
  tmux.keys("%0", "Escape");
  await shows("idle");
  tmux.keys("%0", "C-u");
  await say("/quit");
  await shows(undefined);
});
