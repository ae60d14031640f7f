import type { AcpAgent } from "../acp/agent.ts";

export const codex: AcpAgent = {
  title: "Codex",
  command: ["codex-acp"],
  howToInstall: "Install it with `npm install -g @agentclientprotocol/codex-acp`.",
  howToLogIn: "Run `codex login`.",
  projectSettings: [".codex"],
  // codex-acp tells Codex to trust whichever folder it works in.
  canIgnoreProjectSettings: false,
  // In its default mode a model, and not the user, decides what may leave the sandbox.
  env: ({ permissions }) => ({ INITIAL_AGENT_MODE: permissions === "skip" ? "agent-full-access" : "workspace-write" }),
};
