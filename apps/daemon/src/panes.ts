import type { Registry } from "@remora/registry";
import type { Leases } from "./leases.ts";
import type { Servers } from "./servers.ts";

/** Keeps each agent in its pane's real session, and ends its lease when the pane closes. */
export function followPanes(registry: Registry, servers: Servers, leases: Leases): void {
  /** When each agent came to its pane, and whether that pane has been seen. */
  const placements = new Map<string, { at: number; wasSeen: boolean }>();

  registry.onChange(({ id, before, after }) => {
    if (after && after.server === before?.server && after.pane === before?.pane) return;
    placements.delete(id);
    if (!after?.server) return;
    const pane = servers.isFollowed(after.server) ? servers.paneOf(after) : undefined;
    placements.set(id, { at: performance.now(), wasSeen: pane !== undefined });
    if (pane) registry.update(id, { session: pane.session });
    else servers.lookUp(after.server);
  });

  servers.onLayout((server, layout, askedAt) => {
    for (const agent of registry.all()) {
      const placement = placements.get(agent.agent_id);
      if (agent.server !== server || !placement || !/^%\d+$/.test(agent.pane ?? "")) continue;
      const pane = servers.paneOf(agent);
      if (pane && pane.session !== agent.session) registry.update(agent.agent_id, { session: pane.session });
      if (pane) placement.wasSeen = true;
      // A server that was never reached says nothing about its panes.
      else if (placement.at < askedAt && (placement.wasSeen || layout.pid)) leases.lapse(agent.agent_id);
    }
  });
}
