import * as z from "zod";
import type { AcpAgent } from "../acp/agent.ts";

const mcpMeta = z.object({
  "gemini-cli": z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

export const gemini: AcpAgent = {
  title: "Gemini CLI",
  command: ["gemini", "--acp"],
  howToInstall: "Install it with `npm install -g @google/gemini-cli`.",
  howToLogIn: "Run `gemini` once to log in, or set GEMINI_API_KEY.",
  projectSettings: [".gemini", ".env"],
  // In a folder that it does not trust, it starts no MCP server, not even Remora's.
  canIgnoreProjectSettings: false,
  env: () => ({ GEMINI_CLI_TRUST_WORKSPACE: "true" }),
  modelFlag: "--model",
  /** It sends no tool's name or input. A shell call's title is the command. */
  complete(call) {
    if (call.kind === "execute") return { ...call, rawInput: { command: call.title } };
    const mcp = mcpMeta.safeParse(call._meta).data?.["gemini-cli"].mcp;
    return mcp ? { ...call, name: `mcp__${mcp.server_name}__${mcp.tool_name}` } : call;
  },
};
