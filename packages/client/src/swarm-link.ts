import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type AgentDetail, errorCode, type HostMethods, type ParamsOf, type ResultOf } from "@remora/protocol";
import type { Peer } from "@remora/rpc";
import { connectHost, type HostProgram } from "./connect-host.ts";

const INDEX_PATIENCE_MS = 20_000;

/** A connection to a project's host that is made when it is first needed, and again after the host has gone. */
export class SwarmLink {
  readonly #program: HostProgram;
  readonly #root: string;
  readonly #worktree: string | undefined;
  #host: Promise<Peer<HostMethods>> | undefined;

  /** A path in `worktree` stands for the same path in `root`. */
  constructor(program: HostProgram, root: string, worktree?: string) {
    this.#program = program;
    this.#root = root;
    this.#worktree = worktree;
  }

  async request<M extends keyof HostMethods>(
    method: M,
    params: ParamsOf<HostMethods[M]>,
  ): Promise<ResultOf<HostMethods[M]>> {
    const host = await this.#connected();
    try {
      return await host.request(method, params);
    } catch (error) {
      // A displaced host has not begun the request, and is making way for a new one.
      if (errorCode(error) !== "host_displaced") throw error;
      await host.closed;
      return (await this.#connected()).request(method, params);
    }
  }

  /** An agent as it is on disk now, which the host's watcher may not have noticed yet. */
  async select(selector: string): Promise<AgentDetail> {
    const agent_id =
      this.#worktree && selector.startsWith(`${this.#worktree}/`)
        ? selector.slice(this.#worktree.length + 1)
        : selector;
    const path = this.fileOf(agent_id) ?? (await this.request("agent.select", { agent_id })).file_path;
    await this.request("swarm.sync", { paths: [path] });
    return this.request("agent.select", { agent_id });
  }

  /** The file that a selector names, if it exists. */
  fileOf(selector: string): string | undefined {
    const path = selector.replace(/::.*$|:\d+$/s, "");
    try {
      return statSync(resolve(this.#root, path)).isFile() ? path : undefined;
    } catch {
      return undefined;
    }
  }

  /** Has the host read every file that changed. Returns whether that was done, after waiting a while for it. */
  async syncAll(): Promise<boolean> {
    const patience = new AbortController();
    try {
      const overdue = sleep(INDEX_PATIENCE_MS, false, { signal: patience.signal });
      return await Promise.race([this.request("swarm.sync", {}).then(() => true), overdue]);
    } finally {
      patience.abort();
    }
  }

  async close(): Promise<void> {
    (await this.#host?.catch(() => undefined))?.close();
  }

  /** Stops the host if this link has used it. For a folder that nobody else works in. */
  async stopHost(): Promise<void> {
    const host = await this.#host?.catch(() => undefined);
    await host?.request("host.stop", {}).catch(() => host.close());
    await host?.closed;
  }

  #connected(): Promise<Peer<HostMethods>> {
    this.#host ??= this.#connect();
    return this.#host;
  }

  async #connect(): Promise<Peer<HostMethods>> {
    const forget = (): void => {
      this.#host = undefined;
    };
    try {
      const host = await connectHost(this.#program, { root: this.#root });
      void host.closed.then(forget);
      return host;
    } catch (error) {
      forget();
      throw error;
    }
  }
}
