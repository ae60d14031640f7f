import { basename } from "node:path";
import {
  advance,
  type Hint,
  HintWatch,
  type HookBridge,
  type HookEvent,
  hookBridge,
  type Payload,
  payloadSchema,
  type Signal,
  Spool,
  statusOf,
  type Turn,
} from "@remora/bridges";
import { RemoraError } from "@remora/protocol";
import type { Registry } from "@remora/registry";
import type { Layout } from "@remora/tmux/internal";
import type { Holds } from "./holds.ts";
import type { Leases } from "./leases.ts";
import type { Log } from "./log.ts";
import type { Requests } from "./requests.ts";
import type { Servers } from "./servers.ts";
import { claimedBy, locate, type Whereabouts } from "./whereabouts.ts";

/** A new session's title can come a moment after its first event. */
const SEARCH_AGAIN_MS = [500, 2000];

interface Session {
  bridge: HookBridge;
  key: string;
  turn: Turn | undefined;
  cwd: string | null;
  /** What its hooks last said of their place, to tell when it is resumed elsewhere. */
  claim: string;
  place: Whereabouts;
  /** The processes that its lease follows. */
  followed?: number[];
  watch?: HintWatch;
  /** The last of each source. Only a change counts. */
  hints: { file?: string; title?: string };
}

export interface HookedOptions {
  registry: Registry;
  leases: Leases;
  requests: Requests;
  holds: Holds;
  servers: Servers;
  spoolFolder: string;
  log: Log;
}

/** The sessions of agents that report through hooks, each held as a lease. */
export class HookedAgents {
  readonly spool: Spool;
  readonly #options: HookedOptions;
  /** By agent id. */
  readonly #sessions = new Map<string, Session>();

  constructor(options: HookedOptions) {
    this.#options = options;
    this.spool = new Spool(options.spoolFolder, (event) => this.take(event), options.log);
    options.servers.onLayout((server, layout) => this.#onLayout(server, layout));
    options.registry.onChange(({ id, after }) => {
      const session = this.#sessions.get(id);
      if (!session) return;
      // Once the user has seen that it is done, no later event may bring that back.
      if (session.turn && after?.state === "idle") session.turn = { ...session.turn, base: { state: "idle" } };
      if (after) return;
      session.watch?.close();
      this.#sessions.delete(id);
    });
  }

  take(event: HookEvent): void {
    const bridge = hookBridge(event.bridge);
    const { data: payload } = payloadSchema.safeParse(event.payload);
    if (!payload) throw new RemoraError("invalid_params", `Expected a JSON object from ${bridge.name}.`);
    const signal = bridge.signal(payload);
    if (!signal) return;
    this.#options.servers.meet(event.tmux);
    const key = payload.session_id ?? payload["thread-id"] ?? `${event.tmux} ${event.pane || payload.cwd}`;
    const known = this.#find(bridge, key);
    const claim = `${event.tmux ?? ""} ${event.pane ?? ""} ${event.pid}`;
    // Only a change of place or a new start can mean another process.
    const place = known?.claim === claim && signal.type !== "started" ? known.place : claimedBy(bridge, event);
    if (!place) return;
    const session: Session = known ?? { bridge, key, claim, place, turn: undefined, cwd: null, hints: {} };
    const isNewPlace = !known || place !== known.place;
    Object.assign(session, { claim, place, cwd: payload.cwd ?? session.cwd });
    const { holds, leases } = this.#options;
    const id = leases.find([bridge.name, key]);
    if (known && signal.type === "stopped" && !signal.busy) {
      holds.stop(id, () => this.#apply(session, signal));
    } else {
      if (!payload.agent_id && signal.type !== "notified" && signal.type !== "tool_ended") holds.resume(id);
      if (!this.#apply(session, signal)) return;
    }
    if (!session.place.byTitle && (isNewPlace || signal.type === "prompted")) this.#search(session);
    this.#watchFile(session, payload);
  }

  /** Takes in what an agent has reported and no watcher has told of yet. */
  catchUp(id: string): void {
    this.spool.drain();
    const session = this.#sessions.get(id);
    if (session) this.#readFile(session);
  }

  readsTitle(id: string): boolean {
    return this.#sessions.get(id)?.bridge.readTitle !== undefined;
  }

  /** Moves sessions to the panes that the layout shows them in, and reads their titles. */
  #onLayout(server: string, layout: Layout): void {
    for (const [id, session] of this.#sessions) {
      const place = locate(session.bridge, session.key, session.place, { server, layout });
      if (!place) this.#options.registry.remove(id);
      else if (place !== session.place) this.#store(Object.assign(session, { place }));
      const title = place?.server === server ? layout.panes.get(place.pane ?? "")?.title : undefined;
      if (title !== undefined) this.#hint(session, "title", session.bridge.readTitle?.(title));
    }
  }

  /** Returns whether the session lives on. */
  #apply(session: Session, signal: Signal): boolean {
    session.turn = advance(session.turn, signal);
    this.#store(session);
    return session.turn !== undefined;
  }

  #store(session: Session): void {
    const { registry, leases, requests } = this.#options;
    const { bridge, key, turn, cwd, place } = session;
    if (!turn) {
      const id = leases.find([bridge.name, key]);
      if (id) registry.remove(id);
      return;
    }
    const { state, reason = null } = statusOf(turn);
    const { server, pane } = place;
    const fields = {
      agent: bridge.name,
      session: basename(cwd ?? "") || bridge.name,
      server,
      pane,
      cwd,
      state,
      reason,
    };
    const processes = session.followed === place.processes ? undefined : place.processes;
    session.followed = place.processes;
    const id = leases.hold([bridge.name, key], fields, { processes, expires: true });
    this.#sessions.set(id, session);
    requests.set(id, turn.asks, place.processes.at(-1));
  }

  /** Asks for fresh layouts, in which the pane may be found. */
  #search(session: Session): void {
    const { servers } = this.#options;
    const { bridge, place } = session;
    if (!bridge.isTitleOf && (place.pane || !place.server)) return;
    const look = (): void => {
      if (session.place.byTitle) return;
      for (const server of session.place.pane ? [place.server] : servers.names()) if (server) servers.lookUp(server);
    };
    look();
    if (!place.pane) for (const delay of SEARCH_AGAIN_MS) setTimeout(look, delay);
  }

  #watchFile(session: Session, payload: Payload): void {
    const { hintFile } = session.bridge;
    // A subagent's events name its own transcript.
    const path = payload.agent_id ? undefined : hintFile?.path(payload, session.place.processes.at(-1));
    if (!hintFile || !path) return;
    const read = (): void => this.#readFile(session);
    if (path !== session.watch?.path) {
      session.watch?.close();
      session.watch = new HintWatch(path, read, () => this.spool.catchUp());
    }
    setImmediate(read);
  }

  #readFile(session: Session): void {
    const { bridge, watch } = session;
    if (watch && this.#isLive(session)) this.#hint(session, "file", bridge.hintFile?.read(watch.read()));
  }

  #hint(session: Session, source: "file" | "title", hint: Hint | undefined): void {
    if (!hint || session.hints[source] === JSON.stringify(hint)) return;
    // The first look may still show the time before the first event.
    const isOld = !session.hints[source] && hint.type === "seems" && hint.phase === "ready";
    session.hints[source] = JSON.stringify(hint);
    // The events that are still in the spool are older than any hint.
    this.spool.drain();
    if (this.#isLive(session) && !isOld) this.#apply(session, hint);
  }

  #isLive(session: Session): boolean {
    return this.#find(session.bridge, session.key) === session;
  }

  #find(bridge: HookBridge, key: string): Session | undefined {
    return this.#sessions.get(this.#options.leases.find([bridge.name, key]) ?? "");
  }
}
