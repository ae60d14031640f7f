import { type Agent, errorCode, errorMessage } from "@remora/protocol";
import { agentLine, clip, linkLine, page } from "./describe.ts";
import { selectorOf } from "./selector.ts";
import type { SwarmLink } from "./swarm-link.ts";

/** The most callers that one answer takes in. */
const MAX_CALLERS = 10_000;
const MAX_REFRESHED_FILES = 200;

interface Listing {
  heading: string;
  /** One for each caller, those that a change broke first. */
  rows: { file: string; text: string }[];
}

/** Who uses an agent, and whom its last change broke, as the files are on disk at this moment. */
export async function listCallers(swarm: SwarmLink, selector: string, limit: number, offset: number): Promise<string> {
  const first = await listing(swarm, selector);
  // The asker may have just mended some of them.
  await swarm.refresh([...new Set(first.rows.map(({ file }) => file))].slice(0, MAX_REFRESHED_FILES));
  const { heading, rows } = await listing(swarm, selector);
  const lines = rows.slice(offset, offset + limit).map(({ text }) => text);
  return `${heading}\n${page(lines, offset, rows.length)}`;
}

async function listing(swarm: SwarmLink, selector: string): Promise<Listing> {
  const { agent, note } = await agentOrItsFile(swarm, selector);
  const { callers: broken } = await swarm.request("ripple.plan", { agent_id: agent.id });
  const { callers } = await swarm.request("agent.callers", { agent_id: agent.id, limit: MAX_CALLERS });
  const brokenIds = new Set(broken.map((caller) => caller.agent.id));
  const others = note ? [] : callers.filter(({ id }) => !brokenIds.has(id));
  const rows = [
    ...broken.map(({ agent: { file_path, qualified_name }, line, summary }) => ({
      file: file_path,
      text: `- NEEDS UPDATING ${file_path}:${line} ${clip(qualified_name, 200)}: ${clip(summary, 500)}`,
    })),
    ...others.map((link) => ({
      file: link.file_path,
      text: `- ${linkLine(link)}${link.relation === "test" ? " (test)" : ""}`,
    })),
  ];
  const heading = note
    ? `${note}\nIf it was renamed or removed, its callers are among those that changes to ${selectorOf(agent)} broke:`
    : `Callers of ${agentLine(agent)}, of which ${broken.length} need updating:`;
  return { heading, rows };
}

/** A name that has just gone from its file selects nothing, but its callers have heard from that file. */
async function agentOrItsFile(swarm: SwarmLink, selector: string): Promise<{ agent: Agent; note?: string }> {
  try {
    return { agent: await swarm.select(selector) };
  } catch (error) {
    const file = swarm.fileOf(selector);
    if (errorCode(error) !== "unknown_agent" || !file || file === selector) throw error;
    const agent = await swarm.select(file);
    if ((await swarm.request("ripple.plan", { agent_id: agent.id })).callers.length === 0) throw error;
    return { agent, note: errorMessage(error) };
  }
}
