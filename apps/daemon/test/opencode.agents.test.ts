import { writeFileSync } from "node:fs";
import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { it } from "vitest";
import { gatedCommand, INSTALL_TIMEOUT_MS, NEVER, openDesk } from "./desk.ts";

it("follows the real OpenCode through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const box = sandbox();
  const { root } = box.project({ "a.txt": "a" });
  const tool = gatedCommand(box);
  writeFiles(root, { "tool.sh": tool.command });
  const replies = {
    tool: { calls: [{ name: "bash", input: { command: "sh tool.sh", description: "Wait" } }] },
    slow: { text: ["Thinking", NEVER] },
    fail: { respond: (response) => response.writeHead(400).end('{"error":{"message":"Scripted failure"}}') },
  };
  const server = await startModelServer(
    box,
    ({ body }) =>
      (body.tools && replies[/DO:(\w+)/.exec(JSON.stringify(body.messages.at(-1)))?.[1]]) || { text: "Done." },
  );
  const provider = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${server.url}/v1`, apiKey: "scripted" },
    models: { scripted: {} },
  };
  const config = {
    autoupdate: false,
    share: "disabled",
    model: "scripted/scripted",
    enabled_providers: ["scripted"],
    provider: { scripted: provider },
    permission: { bash: "ask" },
  };
  writeFiles(box.home, { ".config/opencode/opencode.json": JSON.stringify(config) });
  const switches = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"];
  // It would otherwise install its plugin types from the npm registry.
  const env = {
    ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    npm_config_offline: "true",
    npm_config_registry: server.url,
  };
  const { tmux, say, sees, shows } = await openDesk(box, "opencode", { cwd: root, env });

  tmux.enter("%0", "opencode");
  await sees("Ask anything");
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
  await sees("Thinking");
  tmux.keys("%0", "Escape");
  await sees("again to interrupt");
  tmux.keys("%0", "Escape");
  await shows("idle");
  await say("DO:fail");
  await shows("waiting error");
  await say("/exit");
  await shows(undefined);
});
