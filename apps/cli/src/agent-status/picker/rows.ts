import { spawnSync } from "node:child_process";
import { findProject, type Project } from "@remora/config";
import type { LiveAgent, LiveStatus } from "@remora/protocol";
import { type OpenRequest, printable } from "@remora/protocol/internal";
import { byUrgency } from "@remora/registry";
import type { Task } from "@remora/tasks";
import { agentsOf, type Daemon } from "../client.ts";
import { age, shortFolder } from "../list.ts";
import { questionOf } from "./task-answer.ts";

/** As many as the daemon tells of at once. */
const MAX_REQUESTS = 100;

/** All that the picker knows of one agent. */
export interface Row {
  agent: LiveAgent;
  folder: string | null;
  project: Project | undefined;
  branch: string;
  request?: OpenRequest;
  task?: Task;
  /** In words: the clashes of its worktree, and what their search could not see. */
  clashes?: string[];
  unchecked?: string[];
}

/**
 * The agents of that server and those outside tmux, the most urgent first. `folders` are the panes' own.
 * `branches` remembers git's answers by each project's root.
 */
export function rowsOf(
  status: LiveStatus,
  server: string,
  folders: Map<string, string>,
  branches: Map<string, string>,
): Row[] {
  const agents = agentsOf(status).filter((agent) => (agent.server ?? server) === server);
  return agents.sort(byUrgency).map((agent) => {
    const folder = agent.cwd ?? folders.get(agent.pane ?? "") ?? null;
    const project = projectIn(folder);
    if (project?.git && !branches.has(project.root)) branches.set(project.root, branchOf(project));
    return { agent, folder, project, branch: (project && branches.get(project.root)) ?? "" };
  });
}

/** The rows with what their agents ask now. A daemon that has gone, or is too old to know, tells of nothing. */
export async function withRequests(rows: Row[], daemon: Daemon | undefined): Promise<Row[]> {
  const agent_ids = rows.slice(0, MAX_REQUESTS).map(({ agent }) => agent.agent_id);
  const reply = await daemon?.request("requests", { agent_ids }).catch(() => undefined);
  const requests = new Map(reply?.requests.map((request) => [request.agent_id, request]));
  return rows.map((row) => ({ ...row, request: requests.get(row.agent.agent_id) }));
}

/** What the agent or task asks, if anything. */
export function askedBy(row: Row | undefined): string | undefined {
  return row?.request?.text ?? questionOf(row?.task);
}

/** The columns of the list, which the filter also searches. */
export function cellsOf({ agent, folder, branch, clashes = [] }: Row): string[] {
  const left = agent.unchecked ? "not checked" : agent.breaks && `${agent.breaks} broken`;
  const clashing = clashes.length > 0 && `${clashes.length} ${clashes.length === 1 ? "clash" : "clashes"}`;
  const reason = [agent.reason, agent.state !== "working" && left, clashing].filter(Boolean).join(", ");
  const cells = [agent.state, reason, age(agent), agent.session, agent.agent, shortFolder(folder), branch];
  return cells.map((cell) => printable(cell).replace(/\s/g, " "));
}

function projectIn(folder: string | null): Project | undefined {
  try {
    return folder ? findProject(folder) : undefined;
  } catch {
    return undefined;
  }
}

/** The branch, or the start of the commit when there is none. */
function branchOf({ root }: Project): string {
  const ask = (...args: string[]): string =>
    spawnSync("git", args, { cwd: root, encoding: "utf8", timeout: 1000 }).stdout?.trim() ?? "";
  return ask("symbolic-ref", "--quiet", "--short", "HEAD") || ask("rev-parse", "--quiet", "--short=7", "HEAD");
}
