import { type LoadedConfig, loadConfig, type Project } from "@remora/config";
import type { Config } from "@remora/protocol";

/** remora.yaml as last read. Reading it again makes a change apply without a restart. */
export class Settings {
  readonly #load: () => LoadedConfig;
  loaded: LoadedConfig;

  constructor(env: NodeJS.ProcessEnv, project: Project) {
    this.#load = () => loadConfig(env, project);
    this.loaded = this.#load();
  }

  get config(): Config {
    return this.loaded.config;
  }

  get notices(): string[] {
    return [...this.loaded.errors, ...this.loaded.notices];
  }

  reload(): Config {
    this.loaded = this.#load();
    return this.config;
  }
}
