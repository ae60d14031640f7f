import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findProject } from "@remora/config";
import type { LiveAgent, LiveStatus } from "@remora/protocol";
import { type OpenRequest, printable } from "@remora/protocol/internal";
import { byUrgency } from "@remora/registry";
import { agentsOf, type Daemon } from "../client.ts";
import { age, shortFolder } from "../list.ts";

/** As many as the daemon tells of at once. */
const MAX_REQUESTS = 100;

/** All that the picker knows of one agent. */
export interface Row {
  agent: LiveAgent;
  folder: string | null;
  branch: string;
  request?: OpenRequest;
}

/** The agents of that server and those outside tmux, the most urgent first. `folders` are the panes' own. */
export function rowsOf(status: LiveStatus, server: string, folders: Map<string, string>): Row[] {
  const agents = agentsOf(status).filter((agent) => (agent.server ?? server) === server);
  return agents.sort(byUrgency).map((agent) => {
    const folder = agent.cwd ?? folders.get(agent.pane ?? "") ?? null;
    return { agent, folder, branch: branchOf(folder) };
  });
}

/** The rows with what their agents ask now. A daemon that has gone, or is too old to know, tells of nothing. */
export async function withRequests(rows: Row[], daemon: Daemon | undefined): Promise<Row[]> {
  const agent_ids = rows.slice(0, MAX_REQUESTS).map(({ agent }) => agent.agent_id);
  const reply = await daemon?.request("requests", { agent_ids }).catch(() => undefined);
  const requests = new Map(reply?.requests.map((request) => [request.agent_id, request]));
  return rows.map((row) => ({ ...row, request: requests.get(row.agent.agent_id) }));
}

/** The columns of the list, which the filter also searches. */
export function cellsOf({ agent, folder, branch }: Row): string[] {
  const left = agent.unchecked ? "not checked" : agent.breaks && `${agent.breaks} broken`;
  const reason = [agent.reason, agent.state !== "working" && left].filter(Boolean).join(", ");
  const cells = [agent.state, reason, age(agent), agent.session, agent.agent, shortFolder(folder), branch];
  return cells.map((cell) => printable(cell).replace(/\s/g, " "));
}

function branchOf(folder: string | null): string {
  try {
    const gitDir = folder && findProject(folder).git?.dir;
    const head = gitDir ? readFileSync(join(gitDir, "HEAD"), "utf8").trim() : "";
    return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? head.slice(0, 7);
  } catch {
    return "";
  }
}
