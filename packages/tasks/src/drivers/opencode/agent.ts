import type { AcpAgent } from "../acp/agent.ts";

/** It fills the rest of `.opencode` itself, with installed packages. It reads each folder in the plural too. */
const FOLDERS = ["agent", "command", "mode", "plugin", "skill", "tool"].flatMap((name) => [name, `${name}s`]);
const FILES = ["opencode.json", "opencode.jsonc"];
/** Left to itself, it asks about none of these but the last. */
const ASKED = ["bash", "edit", "webfetch", "websearch", "external_directory"];

export const opencode: AcpAgent = {
  title: "OpenCode",
  command: ["opencode", "acp"],
  howToInstall: "Install it with `npm install -g opencode-ai`.",
  howToLogIn: "Run `opencode auth login`.",
  projectSettings: [...FILES, ...[...FILES, ...FOLDERS].map((name) => `.opencode/${name}`)],
  canIgnoreProjectSettings: true,
  env: ({ usesProjectSettings, env }) => ({
    OPENCODE_PERMISSION: JSON.stringify(Object.fromEntries(ASKED.map((tool) => [tool, "ask"]))),
    // A refusal would otherwise end the turn, and so cost an iteration.
    OPENCODE_CONFIG_CONTENT: env.OPENCODE_CONFIG_CONTENT ?? '{"experimental":{"continue_loop_on_deny":true}}',
    ...(!usesProjectSettings && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
  }),
};
