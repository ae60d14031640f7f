import { agentCandidates, ancestry, foregroundOf, type HookBridge, type HookEvent } from "@remora/bridges";
import { type Layout, serverOf } from "@remora/tmux/internal";

/** Where a hooked agent runs. */
export interface Whereabouts {
  server: string | null;
  pane: string | null;
  /** Candidates for its process, nearest first. */
  processes: number[];
  /** Every ancestor of the hook, for finding a pane that it did not name. */
  ancestors: number[];
  /** Its pane's title names its session, and it leaves the pane when that ends. */
  byTitle: boolean;
}

/** What a hook says of its place, as far as that can be believed. Undefined if the agent has died since. */
export function claimedBy(bridge: HookBridge, { pid, parent, pane, tmux }: HookEvent): Whereabouts | undefined {
  const first = pid ?? parent;
  const chain = first ? ancestry(first) : [];
  if (pid && chain.length === 0) return undefined;
  const candidates = pid ? chain.slice(0, 1) : agentCandidates(chain);
  const server = serverOf(tmux);
  // A shared server carries the pane that first started it, and outlives its sessions.
  if (candidates.some(({ command }) => bridge.isSharedServer?.(command))) {
    return { server, pane: null, processes: [], ancestors: [], byTitle: false };
  }
  const pids = (processes: { pid: number }[]): number[] => processes.map((process) => process.pid);
  return { server, pane: pane || null, processes: pids(candidates), ancestors: pids(chain), byTitle: false };
}

/** The same object, unless this server's layout shows better. Undefined if the session has left its pane. */
export function locate(
  bridge: HookBridge,
  sessionId: string,
  known: Whereabouts,
  { server, layout }: { server: string; layout: Layout },
): Whereabouts | undefined {
  const panes = [...layout.panes.values()];
  const titled = panes.filter(({ title }) => bridge.isTitleOf?.(title, sessionId));
  const isHere = known.server === server && titled.some(({ id }) => id === known.pane);
  if (isHere) return known.byTitle ? known : { ...known, byTitle: true };
  // A program that was killed leaves its title behind.
  const [pane, ...rivals] = titled.length > 1 ? titled.filter(({ pid }) => foregroundOf(pid)) : titled;
  if (pane && rivals.length === 0 && !(known.byTitle && known.server !== server)) {
    const foreground = foregroundOf(pane.pid);
    return { ...known, server, pane: pane.id, processes: foreground ? [foreground] : [], byTitle: true };
  }
  if (known.server !== server) return known;
  if (known.byTitle) return undefined;
  const ancestor = !known.pane && panes.find(({ pid }) => known.ancestors.includes(pid));
  return ancestor ? { ...known, pane: ancestor.id } : known;
}
