import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { it } from "vitest";
import { BAD_REQUEST, INSTALL_TIMEOUT_MS, NEVER, openDesk, replyTo, setScene } from "./desk.ts";

it("follows the real OpenCode through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const scene = setScene();
  const { box } = scene;
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const replies = {
    tool: { calls: [{ name: "bash", input: { command: "sh tool.sh", description: "Wait" } }] },
    ask: {
      calls: [{ name: "question", input: { questions: [{ question: "Which colour?", header: "Pick", options }] } }],
    },
    slow: { text: ["Thinking", NEVER] },
    fail: BAD_REQUEST,
  };
  const server = await startModelServer(box, ({ body }) => replyTo(body.tools ? body.messages.at(-1) : "", replies));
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
  const { tmux, sees, shows, leads, answerInPicker, approveTool, interrupt } = await openDesk(scene, "opencode", env);

  tmux.enter("%0", "opencode");
  await sees("Ask anything");
  await shows("idle");
  await approveTool("bash: sh tool.sh", () => sees("Allow once"));
  await leads("DO:ask", "waiting question");
  await sees("Blue");
  await answerInPicker("Which colour? (Red / Blue)", "Down", "Enter");
  await shows("waiting done");
  await interrupt(async () => {
    await sees("Thinking");
    tmux.keys("%0", "Escape");
    await sees("again to interrupt");
  });
  await leads("DO:fail", "waiting error");
  await leads("/exit", undefined);
});
