import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { CHECKOUT } from "./sandbox.ts";

const hasNode22 = Number.parseInt(process.versions.node, 10) >= 22;

/** The real terminal agents that the tests drive, by the name of their command. */
export const AGENT_PROGRAMS = {
  claude: "@anthropic-ai/claude-code@2.1.358",
  codex: "@openai/codex@0.177.3",
  "codex-acp": "@agentclientprotocol/codex-acp@2.13.0",
  pi: `@earendil-works/pi-coding-agent@${hasNode22 ? "1.10.0" : "0.74.2"}`,
  gemini: "@google/gemini-cli@0.72.0",
  opencode: "opencode-ai@1.19.5",
};

/** Installs one under `.tools/agents`, unless it is there, and returns the folder to put on a sandbox's PATH. */
export async function installAgent(name: keyof typeof AGENT_PROGRAMS): Promise<string> {
  const spec = AGENT_PROGRAMS[name];
  const folder = join(CHECKOUT, ".tools/agents", `${name}-${spec.split("@").at(-1)}`);
  if (!existsSync(folder)) {
    mkdirSync(join(folder, ".."), { recursive: true });
    const draft = mkdtempSync(`${folder}.`);
    try {
      await execa("npm", ["install", "--prefix", draft, "--no-audit", "--no-fund", spec], { cwd: draft });
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return join(folder, "node_modules/.bin");
}
