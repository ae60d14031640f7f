import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Outcome } from "./commands.ts";
import { CHECKOUT, type Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";
import { Wire } from "./wire.ts";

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

  async connect(options?: { keepsLines: boolean }): Promise<Wire> {
    const wire = await Wire.open(this.socket, options);
    this.#box.defer(() => wire.socket.destroy());
    return wire;
  }

  /** One request on a connection of its own. */
  async call(method: string, params: object = {}): ReturnType<Wire["call"]> {
    const wire = await this.connect();
    return wire.call(method, params).finally(() => wire.socket.destroy());
  }

  async agents(): Promise<ListedAgent[]> {
    const sessions: { agents: ListedAgent[] }[] = (await this.call("status")).sessions;
    return sessions.flatMap((session) => session.agents);
  }

  /** Such as `["waiting permission", "idle"]`. */
  async states(): Promise<string[]> {
    return (await this.agents()).map(({ state, reason }) => (reason ? `${state} ${reason}` : state));
  }

  async stop(): Promise<void> {
    const reply = await this.call("daemon.stop").catch(() => undefined);
    if (reply) await until(() => !existsSync(this.socket));
  }
}
