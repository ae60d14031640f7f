import { livenessCheck } from "./process.ts";

const CHECK_MS = 500;

/** Ends leases whose process has died or whose time is up. Its timer runs only while it has something to check. */
export class Reaper {
  readonly #checks = new Map<string, () => boolean>();
  readonly #end: (id: string) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(end: (id: string) => void) {
    this.#end = end;
  }

  /**
   * Follows the agent among a hook's ancestors, nearest first. The shell that ran the hook ends with it, so the
   * agent is the nearest one that is still there a moment later.
   */
  follow(id: string, candidates: number[]): void {
    const checks = candidates.map(livenessCheck);
    const settlesAt = performance.now() + CHECK_MS / 2;
    let chosen: (() => boolean) | undefined;
    this.#add(id, () => {
      if (performance.now() < settlesAt) return true;
      chosen ??= checks.find((isAlive) => isAlive());
      return chosen?.() ?? false;
    });
  }

  expire(id: string, afterMs: number): void {
    const deadline = performance.now() + afterMs;
    this.#add(id, () => performance.now() < deadline);
  }

  forget(id: string): void {
    this.#checks.delete(id);
    if (this.#checks.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #add(id: string, isAlive: () => boolean): void {
    this.#checks.set(id, isAlive);
    this.#timer ??= setInterval(() => this.#sweep(), CHECK_MS).unref();
  }

  #sweep(): void {
    for (const [id, isAlive] of this.#checks) {
      if (isAlive()) continue;
      this.forget(id);
      this.#end(id);
    }
  }
}
