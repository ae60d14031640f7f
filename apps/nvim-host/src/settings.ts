import { type LoadedConfig, loadConfig, type Project } from "@remora/config";
import { dataHome } from "@remora/config/internal";
import { type Config, type ModelBackend, RemoraError, type TurnEvent, type TurnRequest } from "@remora/protocol";
import { createOpenAiBackend } from "@remora/swarm";
import { createLocalBackend } from "@remora/swarm/internal";

/** remora.yaml as last read, and the model that it names. Reading it again makes a change apply without a restart. */
export class Settings implements ModelBackend {
  readonly #env: NodeJS.ProcessEnv;
  readonly #project: Project;
  #loaded: LoadedConfig;
  #backend: { key: string; made: Promise<ModelBackend>; turns: number } | undefined;

  constructor(env: NodeJS.ProcessEnv, project: Project) {
    this.#env = env;
    this.#project = project;
    this.#loaded = loadConfig(env, project);
  }

  get config(): Config {
    return this.#loaded.config;
  }

  get notices(): string[] {
    return [...this.#loaded.errors, ...this.#loaded.notices];
  }

  get modelName(): string {
    const { backend, default_model, base_url, claude_model, local_model } = this.config.model;
    const address = new URL(base_url);
    return {
      openai: `${default_model} at ${address.origin}${address.pathname}`,
      claude: `Claude Code${claude_model ? ` (${claude_model})` : ""}`,
      local: `${local_model} on llama.cpp`,
    }[backend];
  }

  reload(): Config {
    this.#loaded = loadConfig(this.#env, this.#project);
    return this.config;
  }

  async *runTurn(request: TurnRequest): AsyncIterable<TurnEvent> {
    const { errors, notices } = this.#loaded;
    // The setting that could not be read may be the one that says where code is to be sent.
    if (errors.length > 0)
      throw new RemoraError("bad_config", `No turn runs until this is mended:\n${errors.join("\n")}`);
    const key = JSON.stringify(this.config.model);
    if (this.#backend?.key !== key) {
      if (this.#backend?.turns === 0) await this.close();
      this.#backend = { key, made: this.#createBackend(), turns: 0 };
    }
    const backend = this.#backend;
    backend.turns++;
    try {
      yield* (await backend.made).runTurn(request);
    } catch (error) {
      // The settings that would have worked may be among those that were passed over.
      if (!(error instanceof RemoraError) || request.signal.aborted || notices.length === 0) throw error;
      throw new RemoraError(error.code, [error.message, ...notices].join("\n"));
    } finally {
      if (--backend.turns === 0 && backend !== this.#backend) await (await backend.made).close?.();
    }
  }

  async close(): Promise<void> {
    const made = this.#backend?.made;
    this.#backend = undefined;
    await (await made)?.close?.();
  }

  async #createBackend(): Promise<ModelBackend> {
    const config = this.config.model;
    switch (config.backend) {
      case "openai":
        return createOpenAiBackend(config);
      case "local":
        return createLocalBackend({ config, env: this.#env, dataFolder: dataHome(this.#env) });
      case "claude": {
        const { createClaudeBackend } = await import("@remora/claude");
        return createClaudeBackend({ cwd: this.#project.root, env: this.#env, model: config.claude_model });
      }
    }
  }
}
