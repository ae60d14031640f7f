import { type AgentDetail, errorCode, errorMessage } from "@remora/protocol";
import { agentLine, clip, linkLine, page } from "./describe.ts";
import { selectorOf } from "./selector.ts";
import type { SwarmLink } from "./swarm-link.ts";

/** The most callers that one answer takes in. */
const MAX_CALLERS = 10_000;
const MAX_UNCHECKED_SHOWN = 10;

/** Who uses an agent, and whom its last change broke, as the files are on disk at this moment. */
export async function listCallers(swarm: SwarmLink, selector: string, limit: number, offset: number): Promise<string> {
  // The asker may have just mended some of them. A first index is not waited for, since the host answers without it.
  if ((await swarm.request("swarm.sync", { paths: [] })).indexed) await swarm.request("swarm.sync", {});
  const { agent, note } = await agentOrItsFile(swarm, selector);
  const plan = await swarm.request("ripple.plan", { agent_id: agent.id, count_fixes: false, look_further: true });
  const found = await swarm.request("agent.callers", { agent_id: agent.id, limit: MAX_CALLERS, look_further: true });
  const brokenIds = new Set(plan.callers.map((caller) => caller.agent.id));
  const others = note ? [] : found.callers.filter(({ id }) => !brokenIds.has(id));
  const rows = [
    ...plan.callers.map(
      ({ agent: { file_path, qualified_name }, line, summary, certain }) =>
        `- NEEDS UPDATING ${file_path}:${line} ${clip(qualified_name, 200)}: ${clip(summary, 500)}${certain ? "" : " (not certain)"}`,
    ),
    ...others.map((link) => `- ${linkLine(link)}${link.relation === "test" ? " (test)" : ""}`),
  ];
  const heading = note
    ? `${note}\nIf it was renamed or removed, its callers are among those that changes to ${selectorOf(agent)} broke:`
    : `Callers of ${agentLine(agent)}, of which ${plan.callers.length} need updating:`;
  const total = rows.length + (note ? 0 : found.total - found.callers.length);
  const gaps = describeGaps([...(plan.unchecked ?? []), ...(found.unchecked ?? [])]);
  if (total === 0 && agent.unchecked) return [`Callers of ${agentLine(agent)} are not known.`, ...gaps].join("\n");
  return [heading, page(rows.slice(offset, offset + limit), offset, total), ...gaps].join("\n");
}

function describeGaps(unchecked: { path: string; reason: string }[]): string[] {
  const lines = [...new Set(unchecked.map(({ path, reason }) => `- ${clip(path, 200)}: ${clip(reason, 300)}`))];
  if (lines.length === 0) return [];
  const more = lines.length - MAX_UNCHECKED_SHOWN;
  return [
    "This may be incomplete. Not checked:",
    ...lines.slice(0, MAX_UNCHECKED_SHOWN),
    ...(more > 0 ? [`- ${more} more`] : []),
  ];
}

/** A name that has just gone from its file selects nothing, but its callers have heard from that file. */
async function agentOrItsFile(swarm: SwarmLink, selector: string): Promise<{ agent: AgentDetail; note?: string }> {
  try {
    return { agent: await swarm.select(selector) };
  } catch (error) {
    const file = swarm.fileOf(selector);
    if (errorCode(error) !== "unknown_agent" || !file || file === selector) throw error;
    const agent = await swarm.select(file);
    const plan = await swarm.request("ripple.plan", { agent_id: agent.id, count_fixes: false, look_further: true });
    if (plan.callers.length === 0 && !plan.unchecked?.length) throw error;
    return { agent, note: errorMessage(error) };
  }
}
