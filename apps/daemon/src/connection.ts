import type { Socket } from "node:net";
import { boundRequest } from "@remora/bridges";
import {
  type LiveStatus,
  RemoraError,
  type StatusMethods,
  type StatusNotifications,
  statusMethods,
} from "@remora/protocol";
import type { Registry } from "@remora/registry";
import { createPeer } from "@remora/rpc";
import { serverOf } from "@remora/tmux/internal";
import { answer, checkPaste } from "./answer.ts";
import type { Bars } from "./bars.ts";
import type { Feed } from "./feed.ts";
import type { Holds } from "./holds.ts";
import type { HookedAgents } from "./hooked.ts";
import type { Leases } from "./leases.ts";
import type { Log } from "./log.ts";
import type { Requests } from "./requests.ts";
import type { Servers } from "./servers.ts";
import type { Settings } from "./settings.ts";

/** A client that asks for more while this much is unread has stopped reading, and is dropped. */
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;

export interface DaemonParts {
  registry: Registry;
  leases: Leases;
  requests: Requests;
  holds: Holds;
  servers: Servers;
  hooked: HookedAgents;
  bars: Bars;
  feed: Feed;
  settings: Settings;
  log: Log;
  version: string;
  stop(): void;
}

/** Answers one client's calls. Its agent, if it registers one, goes when it does. */
export function serveConnection(socket: Socket, parts: DaemonParts): void {
  const { registry, leases, requests, holds, servers, hooked, bars, feed, settings, log, version, stop } = parts;
  let ownId: string | undefined;
  let ownPid: number | undefined;
  let sent: LiveStatus | undefined;
  let isOpen = true;

  function release(): void {
    if (ownId && registry.get(ownId)) registry.remove(ownId);
    ownId = undefined;
  }

  function target(id = ownId): string {
    if (id !== undefined) return id;
    throw new RemoraError("not_registered", "This connection has no agent. Call register first, or give agent_id.");
  }

  /** Only the agent's own connection can name the process that reads an answer. */
  function holdRequest(id: string, request: { text: string } | null | undefined): void {
    const reason = registry.get(id)?.reason;
    const isAsking = request && (reason === "permission" || reason === "question");
    requests.set(id, isAsking ? [{ text: boundRequest(request.text) }] : [], id === ownId ? ownPid : undefined);
  }

  /** Resolves when every event so far shows in the registry. */
  function settled(): Promise<void> {
    hooked.spool.drain();
    return servers.settled();
  }

  async function status(): Promise<LiveStatus> {
    await settled();
    if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
    if (socket.destroyed) throw new RemoraError("disconnected", "The client has stopped reading.");
    return feed.status;
  }

  /** Skips a client that is behind, which gets the latest status when it has caught up. */
  function publish(): void {
    if (socket.writableNeedDrain || sent === feed.status) return;
    sent = feed.status;
    peer.notify("status.changed", sent);
  }

  const peer = createPeer<StatusNotifications, StatusMethods>(socket, {
    methods: statusMethods,
    onProblem: log,
    handlers: {
      async register({ tmux, pane, pid, request, reason = null, cwd = null, ...rest }) {
        release();
        servers.meet(tmux);
        const agent_id = registry.add({ ...rest, pane: pane || null, reason, cwd, server: serverOf(tmux) });
        ownId = agent_id;
        ownPid = pid ?? undefined;
        if (pid) holds.connected.set(pid, agent_id);
        holdRequest(agent_id, request);
        await settled();
        return { agent_id };
      },
      update({ agent_id, state, reason = null, request }) {
        const id = target(agent_id);
        const show = (): void => {
          registry.update(id, { state, reason });
          holdRequest(id, request);
        };
        holds.resume(id);
        if (reason === "done") holds.stop(id, show);
        else show();
        return {};
      },
      unregister({ agent_id }) {
        registry.remove(target(agent_id));
        if ((agent_id ?? ownId) === ownId) ownId = undefined;
        return {};
      },
      async upsert(params) {
        servers.meet(params.tmux);
        const agent_id = leases.upsert(params);
        await settled();
        return { agent_id };
      },
      async hook({ bridge, payload, pid, pane, tmux }) {
        hooked.spool.drain();
        hooked.take({ bridge, payload, parent: pid ?? undefined, pane: pane ?? undefined, tmux: tmux ?? undefined });
        await settled();
        return {};
      },
      feedback({ agent, key, pid, stop: verdict, breaks, unchecked }) {
        hooked.spool.drain();
        const known = registry.get(leases.find([agent, key]) ?? holds.connected.get(pid ?? 0) ?? "");
        if (!known) return {};
        if (breaks !== undefined && (breaks > 0 || known.breaks)) registry.update(known.agent_id, { breaks });
        if (unchecked !== undefined && (unchecked || known.unchecked)) registry.update(known.agent_id, { unchecked });
        if (verdict) holds.take(known.agent_id, verdict);
        return { pane: known.pane ?? undefined, server: known.server ?? undefined };
      },
      status,
      async subscribe() {
        sent = await status();
        if (isOpen && !feed.subscribers.has(publish)) {
          feed.subscribers.add(publish);
          socket.on("drain", publish);
        }
        return sent;
      },
      requests({ agent_ids }) {
        hooked.spool.drain();
        const open = agent_ids.flatMap((id) => requests.get(id) ?? []);
        return { requests: open.map(({ agent_id, request_id, text }) => ({ agent_id, request_id, text })) };
      },
      async answer(params) {
        await answer(params, parts);
        return {};
      },
      async check_paste({ agent_id }) {
        await checkPaste(agent_id, parts);
        return {};
      },
      async bar({ tmux, plain }) {
        await settled();
        return { text: bars.forScript(serverOf(tmux), plain) };
      },
      ping: () => ({ pong: "ok" }),
      "daemon.info": () => ({ version, pid: process.pid, agents: registry.size, notices: settings.notices }),
      "daemon.stop"({ if_idle }) {
        const isStopping = !if_idle || leases.size === 0;
        if (isStopping) setImmediate(stop);
        return { stopping: isStopping, pid: process.pid };
      },
    },
  });
  void peer.closed.then(() => {
    isOpen = false;
    feed.subscribers.delete(publish);
    release();
  });
}
