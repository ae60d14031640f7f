import { homeFolder } from "@remora/config/internal";
import type { LiveAgent } from "@remora/protocol";
import { print, printJson, printTable } from "../output.ts";
import { agentsOf, readStatus } from "./client.ts";

export async function list({ socket, json }: { socket?: string; json?: boolean }): Promise<void> {
  const status = await readStatus(socket);
  if (json) return printJson(status);
  const rows = agentsOf(status).map((agent) => [
    agent.session,
    agent.pane ?? "-",
    agent.agent,
    agent.state,
    agent.reason ?? "-",
    age(agent),
    agent.agent_id,
    shortFolder(agent.cwd),
  ]);
  if (rows.length === 0) print("No agents.");
  else printTable([["SESSION", "PANE", "AGENT", "STATE", "REASON", "FOR", "ID", "FOLDER"], ...rows]);
}

export function age({ since }: LiveAgent): string {
  const seconds = Math.max(0, Math.floor(Date.now() / 1000) - since);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

export function shortFolder(folder: string | null): string {
  const home = homeFolder(process.env);
  return `${folder}/`.startsWith(`${home}/`) ? `~${folder?.slice(home.length)}` : (folder ?? "");
}
