import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { McpServer as McpServerEntry } from "@agentclientprotocol/sdk";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { TurnTool } from "@remora/protocol";

/** Every agent can start a stdio server, but the tools run in this process. So it starts this pipe to them. */
const PIPE =
  "process.stdin.pipe(require('net').connect(process.argv[1])).on('close', process.exit).pipe(process.stdout)";

export interface ToolServer {
  entries: McpServerEntry[];
  close(): void;
}

/** Serves the tools over MCP, on a socket that only this user can reach. */
export async function serveTools(tools: TurnTool[]): Promise<ToolServer> {
  if (tools.length === 0) return { entries: [], close() {} };
  const folder = mkdtempSync(join(tmpdir(), "remora-"));
  const path = join(folder, "mcp");
  const listener = createServer((socket) => void serve(tools, socket));
  await once(listener.listen(path), "listening");
  return {
    entries: [{ name: "remora", command: process.execPath, args: ["-e", PIPE, path], env: [] }],
    close() {
      listener.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function serve(tools: TurnTool[], socket: Socket): Promise<void> {
  const server = new McpServer({ name: "remora", version: "1" });
  const annotations = { destructiveHint: false, openWorldHint: false };
  for (const tool of tools) {
    const { name, description, parameters } = tool;
    server.registerTool(name, { description, inputSchema: parameters, annotations }, async (input) => {
      const { content, isError } = await tool.run(input);
      return { content: [{ type: "text", text: content }], isError };
    });
  }
  socket.on("error", () => {}).unref();
  return server.connect(new StdioServerTransport(socket, socket));
}
