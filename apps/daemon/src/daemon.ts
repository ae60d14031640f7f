import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { lstatSync, watch } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { statusSocketPath } from "@remora/config";
import { usualStatusSocket } from "@remora/config/internal";
import { Registry } from "@remora/registry";
import { listenAlone } from "@remora/rpc/internal";
import { Attention } from "./attention.ts";
import { Bars } from "./bars.ts";
import { type DaemonParts, serveConnection } from "./connection.ts";
import { Feed } from "./feed.ts";
import { Holds } from "./holds.ts";
import { HookedAgents } from "./hooked.ts";
import { Leases } from "./leases.ts";
import type { Log } from "./log.ts";
import { followPanes } from "./panes.ts";
import { Requests } from "./requests.ts";
import { Servers } from "./servers.ts";
import { Settings } from "./settings.ts";

const CLEAR_TIMEOUT_MS = 2000;

export interface DaemonOptions {
  env: NodeJS.ProcessEnv;
  socket: string | undefined;
  /** It ends after this long with no agent and no subscriber. Without this, it stays. */
  idleMs: number | undefined;
  log: Log;
  version: string;
}

export interface Daemon {
  stop(): void;
  /** Resolves when the bars are cleared and the socket is gone. */
  stopped: Promise<void>;
}

/** Returns undefined if another daemon has the socket. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon | undefined> {
  const path = statusSocketPath(options.env, options.socket);
  const stopping = new AbortController();
  const stopAsked = once(stopping.signal, "abort");
  const parts = assemble(options, () => stopping.abort());
  const { hooked, bars, stop } = parts;
  const listener = await listenAlone(path, (client) => serveConnection(client, parts));
  if (!listener) return undefined;

  if (options.idleMs !== undefined) stopWhenIdle(parts, options.idleMs);
  onRemoved(path, stop);
  try {
    hooked.spool.open();
  } catch (error) {
    await listener.close();
    throw error;
  }

  // The bars are cleared while the socket is still held, so that the next daemon's bars are not.
  const stopped = stopAsked
    .then(() => hooked.spool.close())
    .then(() => Promise.race([bars.close(), sleep(CLEAR_TIMEOUT_MS)]))
    .then(listener.close);
  return { stop, stopped };
}

/** In the order in which an event travels. Each part knows only those before it. */
function assemble({ env, socket, log, version }: DaemonOptions, stop: () => void): DaemonParts {
  const settings = new Settings(env);
  const registry = new Registry({ now: Date.now, newId: () => randomBytes(6).toString("hex") });
  const leases = new Leases(registry);
  const requests = new Requests(registry);
  const holds = new Holds(registry);
  const servers = new Servers(env, log);
  // A layout first moves a hooked agent to the pane that it shows, and only then is the old pane missed.
  const hooked = new HookedAgents({
    registry,
    leases,
    requests,
    holds,
    servers,
    spoolFolder: spoolFolder(env, socket),
    log,
  });
  followPanes(registry, servers, leases);
  const bars = new Bars({ registry, servers, settings, readsTitle: (id) => hooked.readsTitle(id) });
  const attention = new Attention({ registry, servers, settings, env, log });
  const feed = new Feed(registry);
  bars.onPublished(() => attention.review());
  bars.onPublished(() => servers.settled().then(() => feed.publish()));
  return { registry, leases, requests, holds, servers, hooked, bars, feed, settings, log, version, stop };
}

/** Beside the socket as the user named it: the hook does not know the short name that stands for a long one. */
function spoolFolder(env: NodeJS.ProcessEnv, given: string | undefined): string {
  const usual = usualStatusSocket(env);
  return resolve(`${given && statusSocketPath(env, given) !== statusSocketPath(env) ? given : usual}.spool`);
}

function stopWhenIdle({ registry, feed, stop }: DaemonParts, idleMs: number): void {
  const timer = setTimeout(() => (registry.size + feed.subscribers.size === 0 ? stop() : timer.refresh()), idleMs);
  registry.onChange(() => timer.refresh());
}

/** Nobody can reach a daemon whose socket has been deleted or replaced. */
function onRemoved(path: string, then: () => void): void {
  const inode = (): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.ino;
  const own = inode();
  const check = (): unknown => (own === undefined || inode() !== own) && then();
  try {
    watch(dirname(path), { persistent: false }, check).on("error", check);
  } catch {
    setInterval(check, 5000).unref();
  }
  check();
}
