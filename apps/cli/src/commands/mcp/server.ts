import { finished } from "node:stream/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { GUIDE, swarmTools } from "@remora/client";
import { findProject } from "@remora/config";
import { SwarmLink } from "../../host-client.ts";
import { warn } from "../../output.ts";

/** Serves until the client closes standard input. */
export async function serveMcp({ root }: { root?: string }): Promise<void> {
  const project = findProject(root ?? ".");
  const swarm = new SwarmLink(project.root);
  const server = new McpServer({ name: "remora", version: REMORA_VERSION }, { instructions: GUIDE });
  const running = new Set<Promise<unknown>>();
  const author = (): string => server.server.getClientVersion()?.name.slice(0, 100) || "terminal agent";
  for (const { name, description, parameters, isReadOnly, run } of swarmTools(swarm, author)) {
    const annotations = { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(name, { description, inputSchema: parameters, annotations }, async (input) => {
      const call = run(input);
      running.add(call);
      const { content, isError } = await call.finally(() => running.delete(call));
      return { content: [{ type: "text", text: content }], isError };
    });
  }
  if (process.stdin.isTTY) warn("This is an MCP server, for a terminal agent to start. See `remora mcp --help`.");
  // To tell what an edit broke, the host must have seen the code before it. Outside git, the folder may be a whole home.
  if (project.git) swarm.request("ping", {}).catch(() => {});
  await server.connect(new StdioServerTransport());
  await finished(process.stdin).catch(() => {});
  await new Promise((resolve) => setImmediate(resolve));
  await Promise.allSettled(running);
  await swarm.close();
}
