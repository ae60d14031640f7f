import { livenessCheck } from "./process.ts";

const CHECK_MS = 500;
const SETTLE_MS = 150;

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
    let checks = candidates.map(livenessCheck);
    setTimeout(() => (checks = checks.filter((isAlive) => isAlive()).slice(0, 1)), SETTLE_MS).unref();
    this.#add(id, () => checks.some((isAlive) => isAlive()));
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
