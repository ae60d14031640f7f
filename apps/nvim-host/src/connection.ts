import { createHash, timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import { findProject } from "@remora/config";
import { describeModel } from "@remora/models";
import { type ClientMethods, type HostMethods, hostMethods, RemoraError, type TurnResult } from "@remora/protocol";
import { createPeer, type Handlers } from "@remora/rpc";
import type { Swarm } from "@remora/swarm";
import type { Footing } from "./footing.ts";
import type { Log } from "./log.ts";
import { Presence } from "./presence.ts";
import type { Settings } from "./settings.ts";

const TOKEN_TIMEOUT_MS = 10_000;
/** Longer than any editor takes to apply an edit, unless it is stuck at a prompt. */
const APPLY_TIMEOUT_MS = 30_000;

export interface HostServices {
  env: NodeJS.ProcessEnv;
  root: string;
  swarm: Swarm;
  settings: Settings;
  footing: Footing;
  log: Log;
  onDemand: boolean;
  notices(): string[];
  isOutdated(): boolean;
  stop(): void;
}

/** Serves one client until it leaves. With a `token`, nothing is answered or sent until `client.hello` gives it. */
export async function serveConnection(socket: Socket, host: HostServices, token?: string): Promise<void> {
  const { root, swarm, settings } = host;
  const presence = new Presence(host.env, root);
  let refusal = token
    ? new RemoraError("unauthorized", "This port needs client.hello with the host's token first.")
    : undefined;
  const deadline = setTimeout(() => refusal && socket.destroy(), TOKEN_TIMEOUT_MS).unref();

  const session = swarm.connect({
    notify: (method, params) => refusal || peer.notify(method, params),
    apply: async (params) => {
      // An answer that came later could not be trusted to be all or nothing, so the editor is cut off instead.
      const timer = setTimeout(() => socket.destroy(), APPLY_TIMEOUT_MS);
      return peer.request("editor.apply", params).finally(() => clearTimeout(timer));
    },
  });
  const { handlers } = session;
  let clientEnv: NodeJS.ProcessEnv | undefined;
  const reload = (env?: NodeJS.ProcessEnv): void => swarm.configure(settings.reload(env));
  const aboutHost = () => ({
    version: REMORA_VERSION,
    pid: process.pid,
    on_demand: host.onDemand,
    model: describeModel(settings.config.model),
    notices: host.notices(),
  });
  const turn = (run: () => Promise<TurnResult>): Promise<TurnResult> => {
    reload(clientEnv);
    return presence.during(run);
  };

  const all: Handlers<HostMethods> = {
    ...handlers,
    "client.hello": (hello) => {
      if (token && !isSame(hello.token ?? "", token))
        refusal = new RemoraError("unauthorized", "The token is wrong or missing.");
      else refusal = refuseOtherRoot(root, hello.root);
      if (refusal) throw refusal;
      presence.place = { pane: hello.pane || undefined, tmux: hello.tmux || undefined };
      clientEnv = token ? undefined : hello.env;
      // Settings that work are left alone, since another client's ripple may be running on them.
      reload(settings.loaded.errors.length > 0 ? clientEnv : undefined);
      return { root, version: REMORA_VERSION, outdated: host.isOutdated(), notices: host.notices() };
    },
    ping: () => ({ pong: "ok" }),
    "host.stop": ({ if_idle }) => {
      const stopping = !(if_idle && swarm.isBusy);
      // After this answer has been written.
      if (stopping) setImmediate(host.stop);
      return { stopping, pid: process.pid };
    },
    "swarm.status": async (params, call) => ({ ...(await handlers["swarm.status"](params, call)), ...aboutHost() }),
    "swarm.index": async (params, call) => ({ ...(await handlers["swarm.index"](params, call)), ...aboutHost() }),
    "agent.chat": (params, call) => turn(() => handlers["agent.chat"](params, call)),
    "agent.trigger": (params, call) => turn(() => handlers["agent.trigger"](params, call)),
    "ripple.run": (params, call) => turn(() => handlers["ripple.run"](params, call)),
    "feedback.hear": (params, call) => {
      reload();
      return handlers["feedback.hear"](params, call);
    },
    "proposal.accept": (params, call) => {
      reload();
      return handlers["proposal.accept"](params, call);
    },
  };

  const peer = createPeer<ClientMethods, HostMethods>(socket, {
    methods: hostMethods,
    handlers: all,
    admit: (method) => {
      host.log("debug", method.slice(0, 100));
      if (refusal && method !== "client.hello") throw refusal;
      if (!refusal && method !== "host.stop") host.footing.check("host_displaced");
    },
    onProblem: (problem) => {
      host.log("warn", problem);
      // Such as a browser's HTTP request, whose body could otherwise pass for a line of JSON-RPC.
      if (token && refusal) socket.destroy();
    },
  });
  await peer.closed;
  clearTimeout(deadline);
  session.close();
  presence.leave();
}

/** Answers every call with the reason that the host could not start. */
export function refuseConnection(socket: Socket, reason: RemoraError): Promise<void> {
  const admit = (): never => {
    throw reason;
  };
  return createPeer(socket, { methods: hostMethods, handlers: {}, admit }).closed;
}

function refuseOtherRoot(root: string, claimed: string | undefined): RemoraError | undefined {
  try {
    if (claimed === undefined || findProject(claimed).root === root) return undefined;
  } catch {
    // A folder that is not there is not this project.
  }
  return new RemoraError(
    "wrong_root",
    `This host serves ${root}, not ${claimed}. Give each project a socket of its own.`,
  );
}

function isSame(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
