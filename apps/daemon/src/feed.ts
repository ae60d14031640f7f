import type { LiveStatus } from "@remora/protocol";
import { groupBySession, type Registry } from "@remora/registry";

/** The whole status, and the clients that follow it. */
export class Feed {
  readonly subscribers = new Set<() => void>();
  readonly #registry: Registry;
  #status: LiveStatus | undefined;

  constructor(registry: Registry) {
    this.#registry = registry;
    registry.onChange(() => (this.#status = undefined));
  }

  /** The same object until something changes. */
  get status(): LiveStatus {
    this.#status ??= groupBySession(this.#registry.all());
    return this.#status;
  }

  publish(): void {
    for (const subscriber of this.subscribers) subscriber();
  }
}
