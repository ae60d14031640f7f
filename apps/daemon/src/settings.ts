import { statSync } from "node:fs";
import { type LoadedConfig, loadConfig } from "@remora/config";
import { userConfigPath } from "@remora/config/internal";
import type { StatusConfig } from "@remora/protocol";

/** The `status:` section of the user's remora.yaml, read again whenever the file has changed. */
export class Settings {
  readonly #env: NodeJS.ProcessEnv;
  #loaded: { stamp: string; value: LoadedConfig } | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  get current(): StatusConfig {
    return this.#load().config.status;
  }

  /** What could not be read, and is at its default. */
  get notices(): string[] {
    const { errors, notices } = this.#load();
    return [...errors, ...notices].filter((notice) => !/: (daemon|model|swarm|jujutsu|tasks)[. ]/.test(notice));
  }

  #load(): LoadedConfig {
    const stamp = this.#stamp();
    if (this.#loaded?.stamp !== stamp) this.#loaded = { stamp, value: loadConfig(this.#env) };
    return this.#loaded.value;
  }

  #stamp(): string {
    try {
      const stats = statSync(userConfigPath(this.#env), { throwIfNoEntry: false });
      return `${stats?.ino}:${stats?.ctimeMs}:${stats?.size}`;
    } catch {
      return "unreadable";
    }
  }
}
