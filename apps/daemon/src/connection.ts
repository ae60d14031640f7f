import type { Socket } from "node:net";
import {
  type LiveStatus,
  RemoraError,
  type StatusMethods,
  type StatusNotifications,
  statusMethods,
} from "@remora/protocol";
import type { Registry } from "@remora/registry";
import { createPeer, type Handlers } from "@remora/rpc";
import { serverOf } from "@remora/tmux/internal";
import type { Log } from "./log.ts";

/** A client that asks for more while this much is unread has stopped reading, and is dropped. */
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;

type OwnMethod = "register" | "update" | "unregister" | "status" | "subscribe";

export interface ConnectionContext {
  registry: Registry;
  log: Log;
  /** The methods that do not depend on who calls. */
  shared: Omit<Handlers<StatusMethods>, OwnMethod>;
  /** Resolves when every event so far shows in the registry. */
  settled(): Promise<void>;
  /** Takes note of a client's `$TMUX`. */
  meet(tmux: string | null | undefined): void;
  /** Each is called after a round of changes. */
  subscribers: Set<() => void>;
  /** The same object until something changes. */
  status(): LiveStatus;
}

/** Serves one client. Its agent, if it registers one, goes when it does. */
export function serveConnection(socket: Socket, context: ConnectionContext): void {
  const { registry, subscribers } = context;
  let ownId: string | undefined;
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

  async function status(): Promise<LiveStatus> {
    await context.settled();
    if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
    if (socket.destroyed) throw new RemoraError("disconnected", "The client has stopped reading.");
    return context.status();
  }

  /** Skips a client that is behind, which gets the latest status when it has caught up. */
  function publish(): void {
    if (socket.writableNeedDrain || sent === context.status()) return;
    sent = context.status();
    peer.notify("status.changed", sent);
  }

  const peer = createPeer<StatusNotifications, StatusMethods>(socket, {
    methods: statusMethods,
    onProblem: context.log,
    handlers: {
      ...context.shared,
      status,
      async register({ tmux, pane = null, reason = null, cwd = null, ...rest }) {
        release();
        context.meet(tmux);
        const agent_id = registry.add({ ...rest, pane, reason, cwd, server: serverOf(tmux) });
        ownId = agent_id;
        await context.settled();
        return { agent_id };
      },
      update({ agent_id, state, reason = null }) {
        registry.update(target(agent_id), { state, reason });
        return {};
      },
      unregister({ agent_id }) {
        registry.remove(target(agent_id));
        if ((agent_id ?? ownId) === ownId) ownId = undefined;
        return {};
      },
      async subscribe() {
        sent = await status();
        if (isOpen && !subscribers.has(publish)) socket.on("drain", publish);
        if (isOpen) subscribers.add(publish);
        return sent;
      },
    },
  });
  void peer.closed.then(() => {
    isOpen = false;
    subscribers.delete(publish);
    release();
  });
}
