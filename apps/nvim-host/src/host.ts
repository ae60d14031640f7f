import { existsSync, mkdirSync, realpathSync, rmSync, statSync, watch, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProject, hostSocketPath } from "@remora/config";
import { homeFolder, hostLogPath, hostRecordPath, sessionsPath, swarmStorage } from "@remora/config/internal";
import { errorMessage, RemoraError } from "@remora/protocol";
import { endDisplacedHost, type Listener, listenAlone } from "@remora/rpc/internal";
import { openSwarm, type Swarm } from "@remora/swarm";
import { type HostServices, refuseConnection, serveConnection } from "./connection.ts";
import { Footing } from "./footing.ts";
import { listenOnPort, takeOver } from "./listeners.ts";
import { createLog, type Log } from "./log.ts";
import { ChosenModel } from "./model.ts";
import { Settings } from "./settings.ts";

const EXPLAIN_MS = 1000;
const MAX_NOTICES = 10;
const NOTICE_MS = 30_000;

export interface HostOptions {
  env: NodeJS.ProcessEnv;
  folder: string;
  socket: string | undefined;
  port: number | undefined;
  /** Started by a client: it leaves a running host alone, and exits after a while without clients. */
  onDemand: boolean;
}

export interface Host {
  log: Log;
  stop(): void;
  stopped: Promise<void>;
}

/** Gives undefined when the host was wanted on demand and another is there already. */
export async function startHost({ env, folder, socket, port, onDemand }: HostOptions): Promise<Host | undefined> {
  const project = findProject(folder);
  const { root } = project;
  const settings = new Settings(env, project);
  const backend = new ChosenModel(settings, root);
  const log = createLog(() => settings.config, onDemand);
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const listeners: Listener[] = [];
  const notices = new Set<string>();
  let swarm: Swarm | undefined;
  let clients = 0;
  let idleTimer: NodeJS.Timeout | undefined;

  function awaitIdleness(): void {
    clearTimeout(idleTimer);
    if (!onDemand || clients > 0) return;
    idleTimer = setTimeout(
      () => (swarm?.isBusy ? awaitIdleness() : stop()),
      Math.min(settings.config.daemon.idle_seconds * 1000, 2 ** 31 - 1),
    );
  }

  // Clients can connect as soon as the socket is there, and wait here for the swarm or for the reason that there is none.
  let open = (_: HostServices | RemoraError): void => {};
  const services = new Promise<HostServices | RemoraError>((resolve) => (open = resolve));
  async function serve(connection: Socket, token?: string): Promise<void> {
    connection.on("error", () => {});
    clients++;
    awaitIdleness();
    const host = await services;
    await (host instanceof RemoraError ? refuseConnection(connection, host) : serveConnection(connection, host, token));
    clients--;
    awaitIdleness();
  }

  function onNotice(message: string): void {
    log("warn", message);
    if (notices.size < MAX_NOTICES) notices.add(message);
    // Long enough for the clients of this start to hear it, and for no one to be told stale news.
    setTimeout(() => notices.delete(message), NOTICE_MS).unref();
  }

  // The project's own socket is always taken, so that there is one host and every client can find it.
  const own = hostSocketPath(env, root);
  const paths = new Set([own, hostSocketPath(env, root, socket ?? settings.config.daemon.socket)]);
  const record = hostRecordPath(env, project);
  const footing = new Footing(project, (cause) => {
    log("warn", `${cause}, so this host stops.`);
    // After the refusal has been written.
    setImmediate(stop);
  });
  try {
    for (const path of paths) {
      const listener = onDemand && !socket ? await listenAlone(path, serve) : await takeOver(path, root, serve);
      if (listener) listeners.push(listener);
      else if (path === own) return undefined;
      else onNotice(`Another process listens on ${path}, which daemon.socket names, so this host does not.`);
      if (!onDemand) log("info", `Serving ${root} at ${path}`);
    }
    if (port !== undefined) {
      const listener = await listenOnPort(
        port,
        { env, tokenPath: hostLogPath(env, root).replace(/log$/, "token") },
        serve,
      );
      listeners.push(listener);
      log("info", `Serving ${root} at ${listener.description}`);
    }
    const whole = !isNoProject(env, root);
    if (!whole) notices.add(`${root} is not a project, so only the files that you open or name get agents.`);
    const storage = { ...swarmStorage(env, project, settings.config), sessionsPath: sessionsPath(env, root) };
    const onDamage = (): unknown => setTimeout(stop, 100);
    const beforeStoring = (): void => footing.check("not_stored");
    await endDisplacedHost(record, own);
    const isTrusted = (): boolean => {
      swarm?.configure(settings.reload());
      return settings.loaded.trusted;
    };
    const { config } = settings;
    swarm = openSwarm({ root, ...storage, env, config, backend, whole, onNotice, onDamage, beforeStoring, isTrusted });
    footing.include([storage.indexPath, storage.notesPath]);
    writeRecord(record, own);
  } catch (error) {
    open(new RemoraError("start_failed", errorMessage(error)));
    // The client that started this host can then be told why, instead of finding it gone.
    if (onDemand && listeners.length > 0) await sleep(EXPLAIN_MS);
    await Promise.all(listeners.map((listener) => listener.close()));
    throw error;
  }

  const build = buildStamp();
  open({
    env,
    root,
    swarm,
    settings,
    footing,
    log,
    onDemand,
    stop,
    notices: () => [...settings.notices, ...notices],
    isOutdated: () => buildStamp() !== build,
  });
  for (const notice of settings.notices) log("warn", notice);
  awaitIdleness();
  if (onDemand) stopWhenGone(own, stop);

  const stopped = new Promise((resolve) => stopping.signal.addEventListener("abort", resolve)).then(async () => {
    // The databases first: whoever sees the socket close may start the next host at once.
    await swarm?.close();
    await backend.close();
    rmSync(record, { force: true });
    await Promise.all(listeners.map((listener) => listener.close()));
  });
  return { log, stop, stopped };
}

function writeRecord(path: string, socket: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, socket);
  } catch {
    // On a full disk the host must still answer. Only a move of the project needs the record.
  }
}

/** Folders that hold many projects, or other people's. */
function isNoProject(env: NodeJS.ProcessEnv, root: string): boolean {
  const crowded = [homeFolder(env), dirname(homeFolder(env)), tmpdir(), "/tmp", "/var/tmp", "/usr", "/"].filter(
    existsSync,
  );
  return (
    crowded.some((path) => realpathSync(path) === root) || /^(node_modules|(site|dist)-packages)$/.test(basename(root))
  );
}

/** Changes when an upgrade or a build replaces the host's code. */
function buildStamp(): number | undefined {
  return statSync(new URL(import.meta.url), { throwIfNoEntry: false })?.mtimeMs;
}

/** Without its socket file, nobody could reach this host to use it or to end it. */
function stopWhenGone(path: string, stop: () => void): void {
  try {
    watch(dirname(path), { persistent: false }, () => existsSync(path) || stop()).on("error", () => {});
  } catch {
    // With no watches left, the idle timer still ends it.
  }
}
