import { ClaudeError, type ClaudeEvent } from "./events.ts";

/** A failed run, as subscribers to `error` get it. */
type RunFailed = { type: "error"; error: ClaudeError };
type Routed = ClaudeEvent | RunFailed;
type EventOf<Type> = Routed & { type: Type };

/** Hands a run's events to whoever subscribed to their type. */
export class EventRouter {
  readonly #subscribers = new Set<(event: Routed) => unknown>();
  readonly #onSubscriberError: (error: unknown) => void;

  /** What a subscriber throws, or rejects with, goes to `onSubscriberError` and harms nothing else. */
  constructor(onSubscriberError: (error: unknown) => void = (error) => process.emitWarning(String(error))) {
    this.#onSubscriberError = onSubscriberError;
  }

  /** Returns a function that ends the subscription. */
  on<Type extends Routed["type"]>(type: Type, listener: (event: EventOf<Type>) => unknown): () => void {
    const isWanted = (event: Routed): event is EventOf<Type> => event.type === type;
    const subscriber = (event: Routed): unknown => (isWanted(event) ? listener(event) : undefined);
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  /** Routes a whole run. Its failure goes to the subscribers of `error`, and is then thrown. */
  async consume(events: AsyncIterable<ClaudeEvent>): Promise<void> {
    try {
      for await (const event of events) this.#emit(event);
    } catch (error) {
      if (error instanceof ClaudeError) this.#emit({ type: "error", error });
      throw error;
    }
  }

  #emit(event: Routed): void {
    for (const subscriber of [...this.#subscribers]) {
      try {
        const result = subscriber(event);
        if (result instanceof Promise) result.catch(this.#onSubscriberError);
      } catch (error) {
        this.#onSubscriberError(error);
      }
    }
  }
}
