import { type LoadedConfig, loadConfig, type Project } from "@remora/config";
import type { Config } from "@remora/protocol";

/** remora.yaml as last read. Reading it again makes a change apply without a restart. */
export class Settings {
  readonly #ownEnv: NodeJS.ProcessEnv;
  readonly #project: Project;
  /** What fills in `${NAME}`, and what the model is reached with. */
  env: NodeJS.ProcessEnv;
  loaded: LoadedConfig;

  constructor(env: NodeJS.ProcessEnv, project: Project) {
    this.#ownEnv = env;
    this.#project = project;
    this.env = env;
    this.loaded = loadConfig(env, project);
  }

  get config(): Config {
    return this.loaded.config;
  }

  get notices(): string[] {
    return [...this.loaded.errors, ...this.loaded.notices];
  }

  /** A client's variables go over the host's own, which are few if an agent such as Codex started it. */
  reload(clientEnv?: NodeJS.ProcessEnv): Config {
    if (clientEnv) this.env = { ...this.#ownEnv, ...clientEnv };
    this.loaded = loadConfig(this.env, this.#project);
    return this.config;
  }
}
