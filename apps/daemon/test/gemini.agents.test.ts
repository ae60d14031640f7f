import { geminiContent } from "@remora/test-kit/gemini";
import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { it } from "vitest";
import { INSTALL_TIMEOUT_MS, NEVER, openDesk, replyTo, setScene } from "./desk.ts";

it("follows the real Gemini CLI through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const scene = setScene();
  const { box, root } = scene;
  const replies = {
    tool: { calls: [{ name: "run_shell_command", input: { command: "sh tool.sh" } }] },
    slow: { text: [NEVER] },
  };
  const script = ({ body }) => replyTo(body.contents.at(-1), replies);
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
  const { tmux, sees, shows, leads, approveTool, interrupt } = await openDesk(scene, "gemini", env);

  tmux.enter("%0", "gemini --model gemini-2.5-flash");
  await sees("Type your message");
  await shows("idle");
  await approveTool("exec: sh tool.sh", () => sees("Allow once"));
  await interrupt(() => sees("esc to cancel"));
  tmux.keys("%0", "C-u");
  await leads("/quit", undefined);
});
