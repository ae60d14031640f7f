import type { ModelServer } from "./model-server.ts";
import { type Sandbox, writeFiles } from "./sandbox.ts";

/** Points the real OpenCode at the scripted server, and returns the variables that it needs. */
export function configureOpenCode(box: Sandbox, server: ModelServer, bash: "ask" | "allow"): Record<string, string> {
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
    permission: { bash },
  };
  writeFiles(box.home, { ".config/opencode/opencode.json": JSON.stringify(config) });
  const switches = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"];
  // It would otherwise install its plugin types from the npm registry.
  return {
    ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    npm_config_offline: "true",
    npm_config_registry: server.url,
  };
}
