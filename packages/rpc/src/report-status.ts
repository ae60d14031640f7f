import type { Socket } from "node:net";
import type { LiveState, ParamsOf, StatusMethods, WaitReason } from "@remora/protocol";
import { type AutostartOptions, connect, connectOrStart } from "./connect.ts";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 1000;
/** A daemon that cannot start is not tried on every retry. */
const RESTART_PAUSE_MS = 30_000;

export interface ReportOptions {
  socketPath: string;
  /** Starts the daemon when there is none. Without it, the reporter waits for one. */
  autostart?: AutostartOptions;
  agent: string;
  /** A fallback: with `pane` and `tmux`, the daemon finds the real session. */
  session: string;
  pane?: string;
  /** The value of `$TMUX`. */
  tmux?: string;
  cwd?: string;
  state: LiveState;
  reason?: WaitReason;
  /** The process that reads the pane's keys. Without it, the picker cannot answer for the user. */
  pid?: number;
}

export interface StatusReporter {
  /** `request` is what an open dialog asks. Its `id` tells apart two with the same text. */
  update(state: LiveState, reason?: WaitReason, request?: { id?: string; text: string }): void;
  /** Removes the agent. */
  close(): void;
}

/**
 * Shows an agent in the status daemon until `close`, and registers it again if the daemon dies.
 * It never throws or blocks. It writes plain lines and reads no reply, so it is small enough to copy into a plugin.
 */
export function reportStatus({ socketPath, autostart, state, reason, ...identity }: ReportOptions): StatusReporter {
  const closed = new AbortController();
  let latest: ParamsOf<StatusMethods["update"]> = { state, reason };
  let socket: Socket | undefined;
  let retryMs = FIRST_RETRY_MS;
  let mayStartAt = 0;

  function send<M extends "register" | "update">(method: M, params: ParamsOf<StatusMethods[M]>): void {
    socket?.write(`${JSON.stringify({ jsonrpc: "2.0", method, params })}\n`);
  }

  function retry(): void {
    socket = undefined;
    if (closed.signal.aborted) return;
    setTimeout(open, retryMs).unref();
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
  }

  async function open(): Promise<void> {
    if (closed.signal.aborted) return;
    const start = Date.now() >= mayStartAt && autostart;
    try {
      socket = await (start ? connectOrStart(socketPath, start, closed.signal) : connect(socketPath));
    } catch {
      if (start) mayStartAt = Date.now() + RESTART_PAUSE_MS;
    }
    if (!socket) return retry();
    // Every error is followed by "close".
    socket.on("error", () => {});
    socket.on("close", retry).unref().resume();
    if (closed.signal.aborted) return void socket.destroy();
    send("register", { ...identity, session: identity.session.slice(0, 256) || identity.agent, ...latest });
  }

  void open();
  return {
    update(state, reason, request) {
      const isSameRequest = request?.id === latest.request?.id && request?.text === latest.request?.text;
      if (state === latest.state && reason === latest.reason && isSameRequest) return;
      latest = { state, reason, request };
      if (!closed.signal.aborted) send("update", latest);
    },
    close() {
      closed.abort();
      socket?.destroy();
    },
  };
}
