import type { Command } from "commander";

const EXAMPLES = `
Examples:
  remora setup mcp
  claude mcp add --scope user remora -- remora mcp
  codex mcp add remora -- remora mcp

Tools: find_agents, read_agent, list_callers, read_mail, send_mail, leave_note.`;

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .description("Serve the project's code agents to a terminal agent, over MCP on standard input and output")
    .option("--root <dir>", "a folder of the project (default: the current one)")
    .addHelpText("after", EXAMPLES)
    .action(async (options) => (await import("./mcp/server.ts")).serveMcp(options));
}
