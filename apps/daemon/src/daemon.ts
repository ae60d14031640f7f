import { randomBytes } from "node:crypto";
import { lstatSync, watch } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Spool } from "@remora/bridges";
import { statusSocketPath } from "@remora/config";
import { homeFolder, stateHome } from "@remora/config/internal";
import type { LiveStatus } from "@remora/protocol";
import { Registry } from "@remora/registry";
import { listenAlone } from "@remora/rpc/internal";
import { renderBar } from "@remora/tmux";
import { serverOf } from "@remora/tmux/internal";
import { Attention } from "./attention.ts";
import { Bars } from "./bars.ts";
import { type ConnectionContext, serveConnection } from "./connection.ts";
import { HookedAgents } from "./hooked.ts";
import { Leases } from "./leases.ts";
import { createLog, type Log } from "./log.ts";
import { Settings } from "./settings.ts";

/** A daemon that was started on demand ends after this long with no agent and no subscriber. */
const IDLE_MS = 10 * 60_000;
const CLEAR_TIMEOUT_MS = 2000;

export interface DaemonOptions {
  env: NodeJS.ProcessEnv;
  socket: string | undefined;
  foreground: boolean;
  version: string;
}

export interface Daemon {
  log: Log;
  stop(): void;
  /** Resolves when the bars are cleared and the socket is gone. */
  stopped: Promise<void>;
}

/** Returns undefined if another daemon has the socket. */
export async function startDaemon({ env, socket, foreground, version }: DaemonOptions): Promise<Daemon | undefined> {
  const path = statusSocketPath(env, socket);
  const log = createLog(join(stateHome(env), "status.log"), foreground);
  const settings = new Settings(env);
  const registry = new Registry({ now: Date.now, newId: () => randomBytes(6).toString("hex") });
  const leases = new Leases(registry);
  const subscribers = new Set<() => void>();
  const onPublished = (): void => {
    attention.review();
    void bars.settled().then(() => {
      for (const publish of subscribers) publish();
    });
  };
  const bars: Bars = new Bars({
    registry,
    settings,
    env,
    log,
    onPublished,
    onLayout: (server, layout) => hooked.onLayout(server, layout),
    onPaneClosed: (id) => leases.lapse(id),
    readsTitle: (id) => hooked.readsTitle(id),
  });
  const spool = new Spool(spoolFolder(env, socket), (event) => hooked.take(event), log);
  const hooked: HookedAgents = new HookedAgents({ registry, leases, bars, drain: () => spool.drain() });
  const attention = new Attention({ registry, bars, settings, env, log });
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const stopAsked = new Promise((resolve) => stopping.signal.addEventListener("abort", resolve));
  const settled = (): Promise<void> => {
    spool.drain();
    return bars.settled();
  };
  let status: LiveStatus | undefined;

  const context: ConnectionContext = {
    registry,
    log,
    subscribers,
    settled,
    meet: (tmux) => bars.meet(tmux),
    status: () => (status ??= bars.statusOn(null)),
    shared: {
      ping: () => ({ pong: "ok" }),
      async upsert(params) {
        bars.meet(params.tmux);
        const agent_id = leases.upsert(params);
        await settled();
        return { agent_id };
      },
      async hook({ bridge, payload, pid, pane, tmux }) {
        spool.drain();
        hooked.take({ bridge, payload, parent: pid ?? undefined, pane: pane ?? undefined, tmux: tmux ?? undefined });
        await settled();
        return {};
      },
      async bar({ tmux, plain }) {
        await settled();
        return { text: renderBar(bars.statusOn(serverOf(tmux)), { ...settings.current, route: "script", plain }) };
      },
      "daemon.info": () => ({ version, pid: process.pid, agents: registry.size, notices: settings.notices }),
      "daemon.stop"({ if_idle }) {
        const isStopping = !if_idle || leases.size === 0;
        if (isStopping) setImmediate(stop);
        return { stopping: isStopping, pid: process.pid };
      },
    },
  };
  const listener = await listenAlone(path, (client) => serveConnection(client, context));
  if (!listener) return undefined;

  const idle = setTimeout(() => {
    if (foreground) return;
    if (registry.size + subscribers.size === 0) stop();
    else idle.refresh();
  }, IDLE_MS);
  registry.onChange(() => {
    status = undefined;
    idle.refresh();
  });
  onRemoved(path, stop);
  try {
    spool.open();
  } catch (error) {
    await listener.close();
    throw error;
  }

  // The bars are cleared while the socket is still held, so that the next daemon's bars are not.
  const stopped = stopAsked
    .then(() => spool.close())
    .then(() => Promise.race([bars.close(), sleep(CLEAR_TIMEOUT_MS)]))
    .then(listener.close);
  return { log, stop, stopped };
}

/** Beside the socket as the user named it: the hook does not know the short name that stands for a long one. */
function spoolFolder(env: NodeJS.ProcessEnv, given: string | undefined): string {
  const usual = env.AGENT_STATUS_SOCKET || join(homeFolder(env), ".config/agents/agent-status.sock");
  return resolve(`${given && statusSocketPath(env, given) !== statusSocketPath(env) ? given : usual}.spool`);
}

/** Nobody can reach a daemon whose socket has been deleted or replaced. */
function onRemoved(path: string, then: () => void): void {
  const inode = (): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.ino;
  const own = inode();
  const check = (): unknown => (own === undefined || inode() !== own) && then();
  try {
    watch(dirname(path), check).on("error", check);
  } catch {
    setInterval(check, 5000);
  }
  check();
}
