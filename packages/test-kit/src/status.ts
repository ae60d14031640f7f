import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createConnection, type Socket } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import type { Outcome } from "./commands.ts";
import { CHECKOUT, type Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

export const AGENT_STATUS = join(CHECKOUT, "apps/cli/bin/agent-status.js");
export const AGENT_STATUS_HOOK = join(CHECKOUT, "apps/cli/bin/agent-status-hook");

type Env = Record<string, string>;

export interface ListedAgent {
  agent_id: string;
  session: string;
  pane: string | null;
  agent: string;
  state: string;
  reason: string | null;
}

export interface Reply {
  id?: unknown;
  method?: string;
  params?: unknown;
  result?: { agent_id?: string; pid?: number; sessions?: { agents: ListedAgent[] }[] };
  error?: { code: number; message: string };
}

/** The built status daemon of a sandbox, whoever starts it. It is stopped with the sandbox. */
export class TestStatus {
  readonly socket: string;
  readonly #box: Sandbox;

  constructor(box: Sandbox) {
    this.#box = box;
    this.socket = box.env.AGENT_STATUS_SOCKET ?? join(box.home, ".config/agents/agent-status.sock");
    box.defer(() => this.stop());
  }

  /** Runs `agent-status`. A failure is returned, not thrown. */
  run(args: string[], env: Env = {}): Promise<Outcome> {
    const options = { env: { ...this.#box.env, ...env }, extendEnv: false, reject: false, stripFinalNewline: false };
    return execa(process.execPath, [AGENT_STATUS, ...args], { ...options, cwd: this.#box.dir });
  }

  /** Runs `agent-status-hook`, as a child of this process. */
  hook(bridge: string, payload: object | string, env: Env = {}): Promise<Outcome> {
    const input = typeof payload === "string" ? payload : JSON.stringify(payload);
    return execa(AGENT_STATUS_HOOK, [bridge], { input, env: { ...this.#box.env, ...env }, extendEnv: false });
  }

  /** Starts it in the foreground, and waits until it answers. */
  async start(env: Env = {}): Promise<ChildProcess> {
    const child = spawn(process.execPath, [AGENT_STATUS, "daemon"], {
      env: { ...this.#box.env, ...env },
      stdio: "ignore",
    });
    this.#box.defer(() => child.kill("SIGKILL"));
    await until(() => this.call("ping"));
    return child;
  }

  async connect(): Promise<RawClient> {
    const socket = createConnection(this.socket);
    await once(socket, "connect");
    this.#box.defer(() => socket.destroy());
    return new RawClient(socket);
  }

  /** One request on a connection of its own. */
  async call(method: string, params: object = {}): Promise<Reply> {
    const client = await this.connect();
    return client.call(method, params).finally(() => client.socket.destroy());
  }

  async agents(): Promise<ListedAgent[]> {
    return (await this.call("status")).result?.sessions?.flatMap((session) => session.agents) ?? [];
  }

  /** Such as `["waiting permission", "idle"]`. */
  async states(): Promise<string[]> {
    return (await this.agents()).map(({ state, reason }) => (reason ? `${state} ${reason}` : state));
  }

  async stop(): Promise<void> {
    const reply = await this.call("daemon.stop").catch(() => undefined);
    if (reply?.result) await until(() => !existsSync(this.socket));
  }
}

/** Speaks the wire by hand, as users' scripts do: it leaves out `jsonrpc`. */
export class RawClient {
  readonly socket: Socket;
  /** Every line that has come. */
  readonly received: Reply[] = [];
  readonly #waiting = new Map<unknown, (reply: Reply) => void>();
  #nextId = 1;

  constructor(socket: Socket) {
    this.socket = socket;
    let rest = "";
    socket.setEncoding("utf8").on("error", () => {});
    socket.on("data", (text) => {
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      for (const reply of lines.map((line): Reply => JSON.parse(line))) {
        this.received.push(reply);
        this.#waiting.get(reply.id)?.(reply);
      }
    });
    socket.on("close", () => {
      for (const answer of this.#waiting.values()) answer({ error: { code: 0, message: "closed" } });
    });
  }

  call(method: string, params: object = {}): Promise<Reply> {
    const id = this.#nextId++;
    this.socket.write(`${JSON.stringify({ id, method, params })}\n`);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  notify(method: string, params: object = {}): void {
    this.socket.write(`${JSON.stringify({ method, params })}\n`);
  }
}
