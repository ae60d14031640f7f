import type { LiveAgent, LiveStatus } from "@remora/protocol";

const URGENCY = ["permission", "question", "error", "done", "waiting", "working", "idle"];

/** Sessions in alphabetical order, each with its agents in the order given. */
export function groupBySession(agents: LiveAgent[]): LiveStatus {
  const groups = new Map<string, LiveAgent[]>();
  for (const agent of agents) {
    const group = groups.get(agent.session);
    if (group) group.push(agent);
    else groups.set(agent.session, [agent]);
  }
  const sorted = [...groups].map(([name, members]) => ({ key: sortKey(name), name, members }));
  sorted.sort((a, b) => (a.key < b.key ? -1 : 1));
  return { sessions: sorted.map(({ name, members }) => ({ name, agents: members })) };
}

/** A comparator: the most urgent first, and among equals the one that has been so for longest. */
export function byUrgency(a: LiveAgent, b: LiveAgent): number {
  return URGENCY.indexOf(a.reason ?? a.state) - URGENCY.indexOf(b.reason ?? b.state) || a.sequence - b.sequence;
}

/** Ignores case and accents. A collator would cost megabytes, and would order by the daemon's locale. */
function sortKey(name: string): string {
  return `${name.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "")}\0${name}`;
}
