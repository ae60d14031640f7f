import { backendKey, createBackend } from "@remora/models";
import { type ModelBackend, RemoraError, type TurnEvent, type TurnRequest } from "@remora/protocol";
import type { Settings } from "./settings.ts";

/** Whichever backend the settings name when a turn starts. One that they no longer name ends with its last turn. */
export class ChosenModel implements ModelBackend {
  readonly #settings: Settings;
  readonly #root: string;
  #backend: { key: string; made: Promise<ModelBackend>; turns: number } | undefined;

  constructor(settings: Settings, root: string) {
    this.#settings = settings;
    this.#root = root;
  }

  async *runTurn(request: TurnRequest): AsyncIterable<TurnEvent> {
    const { config, errors, notices } = this.#settings.loaded;
    // The setting that could not be read may be the one that says where code is to be sent.
    if (errors.length > 0)
      throw new RemoraError("bad_config", `No turn runs until this is mended:\n${errors.join("\n")}`);
    const { env } = this.#settings;
    const key = backendKey(config.model, env);
    if (this.#backend?.key !== key && this.#backend?.turns === 0) await this.close();
    // Another turn may have made the new backend while the old one closed.
    if (this.#backend?.key !== key) {
      this.#backend = { key, made: createBackend(config.model, { cwd: this.#root, env }), turns: 0 };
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
}
