import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Config,
  configSchema,
  errorMessage,
  type HostMethods,
  hostMethods,
  type ModelBackend,
  type ParamsOf,
  RemoraError,
} from "@remora/protocol";
import * as z from "zod";
import type { SwarmHandlers, SwarmMethod, SwarmResult } from "./api/method-types.ts";
import { createHandlers } from "./api/methods.ts";
import { salvage } from "./api/salvage.ts";
import { createOpenAiBackend } from "./backends/openai.ts";
import type { Client } from "./buffers/client.ts";
import { Problems } from "./buffers/problems.ts";
import { findAgent } from "./buffers/selector.ts";
import { lendable, Session } from "./buffers/session.ts";
import { Checks } from "./checks/checks.ts";
import { ClashWatch } from "./feedback/clash-watch.ts";
import { indexedCode } from "./feedback/code-sources.ts";
import type { ListenerParts } from "./feedback/listener.ts";
import type { Save } from "./feedback/own-changes.ts";
import { Checkout } from "./files/checkout.ts";
import { createLazyParser } from "./files/lazy-parser.ts";
import { languagesWith, ownLanguageNotices } from "./files/own-languages.ts";
import { createBackgroundParser } from "./indexing/background-parser.ts";
import { Indexer } from "./indexing/indexer.ts";
import { Pruner } from "./indexing/pruner.ts";
import type { Notify } from "./notify.ts";
import { Forecast } from "./proposals/forecast.ts";
import { Proposals } from "./proposals/proposals.ts";
import { Staging } from "./proposals/staging.ts";
import { Reviews } from "./review/reviews.ts";
import { Poll } from "./runner/poll.ts";
import { AgentRunner } from "./runner/runner.ts";
import { Scheduler } from "./runner/scheduler.ts";
import { recordWorktree } from "./store/discard.ts";
import { SessionRecords } from "./store/sessions.ts";
import type { Storage } from "./store/storage.ts";
import { Store } from "./store/store.ts";

export interface SwarmOptions extends Storage {
  root: string;
  /** By default, every key's default. */
  config?: Config;
  /** By default, the OpenAI-compatible server that `config` names. */
  backend?: ModelBackend;
  /** The environment of git and jj. */
  env?: NodeJS.ProcessEnv;
  /** Whether to follow changes on disk. On by default. */
  watch?: boolean;
  /** @internal False for a folder that is no project, of which only the files that are named get agents. */
  whole?: boolean;
  /** Hears what the user should be told. Clients get it too, as `host.notice`. */
  onNotice?(message: string): void;
  /** The database has turned out damaged. Close the swarm: opening it again sets the file aside. */
  onDamage?(): void;
  /** @internal Runs before what a person wrote is committed, and throws to refuse it. */
  beforeStoring?(): void;
  /** @internal Whether the project's checks may run. By default they may not. */
  isTrusted?(): boolean;
  /** @internal Where hooks record what terminal agents change. */
  sessionsPath?: string;
  /** @internal Unix seconds. */
  now?(): number;
}

export interface SwarmSession {
  /** Calls a method of the project host's protocol, in this process. */
  request<M extends SwarmMethod>(
    method: M,
    params: ParamsOf<HostMethods[M]>,
    signal?: AbortSignal,
  ): Promise<SwarmResult<M>>;
  /** @internal The same methods, for a server that has validated the params itself. */
  readonly handlers: SwarmHandlers;
  /** Forgets the client's unsaved text. Turns that it started go on. */
  close(): void;
}

export interface Swarm {
  connect(client?: Client): SwarmSession;
  /** @internal Takes new settings, for the turns and accepts that follow. */
  configure(config: Config): void;
  /** @internal Whether a turn or a check is running. */
  readonly isBusy: boolean;
  /** Cancels turns, lets an accept finish, and closes the databases. */
  close(): Promise<void>;
}

/** Opens a project's swarm and starts to index it. One process at a time can have an index open. */
export function openSwarm(options: SwarmOptions): Swarm {
  const { env = process.env, watch = true, whole = true } = options;
  let settings = options.config ?? configSchema.parse({});
  const config = (): Config => settings;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const sessions = new Set<Session>();
  const notify: Notify = (method, params) => {
    for (const { client } of sessions) client.notify?.(method, params);
  };
  const notice = (message: string): void => {
    options.onNotice?.(message);
    notify("host.notice", { message });
  };
  const checkout = new Checkout(options.root, env, { scratch: dirname(options.indexPath) });
  const isNew = !existsSync(options.indexPath);
  const store = new Store(options, {
    now: options.now ?? (() => Math.floor(Date.now() / 1000)),
    notice,
    onDamage: () => options.onDamage?.(),
    beforeStoring: () => {
      options.beforeStoring?.();
      pruner.nudge();
    },
    onNotesChange: (agent_id) => notify("agent.notes_updated", { agent_id }),
    onInboxChange: afterTransaction(closing.signal, (ids) => {
      for (const agent_id of ids) notify("agent.inbox_updated", { agent_id, count: store.events.unread(agent_id) });
      poll.nudge();
    }),
  });
  const [commonDir, idPath] = [checkout.commonDir, options.worktreeIdPath];
  if (commonDir && idPath) recordWorktree(store.db, { commonDir, idPath }, isNew ? store.now() : undefined);
  const sessionsPath = options.sessionsPath ?? join(dirname(options.indexPath), "sessions/own.db");
  const terminalSessions = new SessionRecords(sessionsPath);
  const ownLanguages = settings.swarm.languages;
  const languages = languagesWith(ownLanguages);
  const parser = createLazyParser(
    (path, text) => [...sessions].map((session) => session.parsed(path, text)).find(Boolean),
    languages,
    createBackgroundParser({ root: checkout.root, own: ownLanguages }, closing.signal),
  );

  const announceFiles = afterTransaction(closing.signal, (paths: string[]) => {
    if (store.flag("indexed")) notify("swarm.files_changed", { paths });
    proposals.commitSaved().catch((error) => closing.signal.aborted || notice(errorMessage(error)));
  });
  const indexer = new Indexer({
    store,
    checkout,
    parser,
    languages,
    ownLanguages,
    notify,
    notice,
    closing: closing.signal,
    watch,
    whole,
    hints: (path) => {
      const unsaved = [...sessions].map((session) => session.bufferAgents(path)).find(Boolean);
      return {
        unsaved: unsaved && lendable(store, store.agents.everIn(path), unsaved),
        credits: proposals.creditsOf(path),
      };
    },
    onCommit: (paths) => {
      for (const session of sessions) session.noteCommit(paths);
      proposals.noteCommit(paths);
      for (const path of paths) announceFiles(path);
      pruner.nudge();
    },
  });
  const proposals: Proposals = new Proposals(
    { store, checkout, parser, env, config, notify, notice },
    indexer,
    sessions,
  );
  const forecast = new Forecast({ store, checkout, indexer });
  const reviews = new Reviews({ store, checkout, parser, languages, terminalSessions, proposals, forecast });
  const scheduler = new Scheduler({ store, config, notify, closing: closing.signal });
  const backend = options.backend ?? createOpenAiBackend(settings.model);
  const runner = new AgentRunner(
    { store, checkout, parser, scheduler, backend, config, notify, closing: closing.signal },
    proposals,
    forecast,
  );
  const checkFailures = new Problems(store.now);
  const checks = new Checks({
    store,
    checkout,
    indexer,
    problems: checkFailures,
    env,
    config,
    notify,
    notice,
    isTrusted: () => options.isTrusted?.() ?? false,
    closing: closing.signal,
  });
  const createSession = (client: Client): Session =>
    new Session({ store, checkout, parser, checkFailures }, indexer, client, (path) => proposals.creditsOf(path));
  const poll: Poll = new Poll({ store, config, notice, closing: closing.signal }, scheduler.status, (agent) => {
    const session = createSession({});
    return runner.run({
      jobs: [{ agent }],
      session,
      wakes: false,
      find: (text) => findAgent({ store, checkout, indexer }, session, text),
    });
  });
  const isTurnRunning = (): boolean => runner.isBusy;
  const pruner: Pruner = new Pruner({ store, checkout, indexer, isTurnRunning, notice, closing: closing.signal });
  const saves = new Map<string, Save>();
  const isCurrent = (): boolean => watch && whole && indexer.hasCaughtUp && !checkout.isMidOperation();
  const listener: ListenerParts = {
    checkout,
    records: terminalSessions,
    code: indexedCode(checkout, parser, store, isCurrent),
    clashWatch: new ClashWatch({ checkout, env, parser, sessionsPath, giveWay: () => indexer.giveWay() }),
    notesPath: options.notesPath,
    noteFolder: store.sharedNotes.folder,
    saves,
    onTurnEnd: ({ id, agent, changes, breaksLeft }) =>
      notify("session.turn_ended", { session_id: id, agent, files: changes.turn.length, breaks: breaksLeft }),
  };

  try {
    for (const message of new Staging(store.staged, checkout).recover()) notice(message);
  } catch (error) {
    notice(`An accept that was cut short could not be finished: ${errorMessage(error)}`);
  }
  for (const message of ownLanguageNotices(ownLanguages)) notice(message);
  indexer.start(settings.swarm.auto_reconcile);
  indexer
    .idle()
    .then(() => {
      if (closing.signal.aborted || !store.flag("indexed")) return;
      for (const path of [options.indexPath, options.notesPath]) salvage(store, path, notice);
      store.notes.renewDigests();
    })
    .catch((error) => notice(`A set-aside database could not be read back: ${errorMessage(error)}`));
  poll.nudge();

  return {
    connect(client = {}) {
      const session = createSession(client);
      sessions.add(session);
      const handlers = createHandlers(
        {
          store,
          checkout,
          env,
          config,
          notify,
          parser,
          indexer,
          scheduler,
          runner,
          proposals,
          forecast,
          listener,
          saves,
          reviews,
          checks,
          pruner,
        },
        session,
      );
      return {
        handlers,
        request: (method, params, signal) => call(handlers, method, params, signal),
        close: () => sessions.delete(session),
      };
    },
    configure(next) {
      const startsPolling = next.swarm.poll && !settings.swarm.poll;
      settings = next;
      if (startsPolling) poll.nudge();
    },
    get isBusy() {
      return runner.isBusy || checks.isBusy;
    },
    async close() {
      closing.abort(new RemoraError("closed", "The swarm has been closed."));
      await runner.cancel(undefined);
      await Promise.all([proposals.idle(), checks.idle(), indexer.close(), listener.clashWatch.close()]);
      await store.db.settled();
      terminalSessions.close();
      store.close();
    },
  };
}

async function call<M extends SwarmMethod>(
  handlers: SwarmHandlers,
  method: M,
  params: unknown,
  signal?: AbortSignal,
): Promise<SwarmResult<M>> {
  const parsed = hostMethods[method].params.safeParse(params);
  if (!parsed.success)
    throw new RemoraError("invalid_params", `Wrong params for ${method}. ${z.prettifyError(parsed.error)}`);
  return Reflect.apply(handlers[method], undefined, [parsed.data, { signal }]);
}

/** Gathers items until the running code, and so any transaction, has ended. Clients hear only of what is stored. */
function afterTransaction(closing: AbortSignal, announce: (items: string[]) => void): (item: string) => void {
  const items = new Set<string>();
  const flush = (): void => {
    const gathered = [...items];
    items.clear();
    try {
      if (!closing.aborted) announce(gathered);
    } catch (error) {
      // A database that fails here fails the next request too, and that has someone to tell.
      if (!(error instanceof RemoraError)) throw error;
    }
  };
  return (item) => {
    if (items.size === 0) queueMicrotask(flush);
    items.add(item);
  };
}
