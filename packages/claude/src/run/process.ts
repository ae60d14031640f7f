import type { SpawnedProcess, SpawnOptions } from "@anthropic-ai/claude-agent-sdk";
import { type GuardedProcess, spawnGuarded } from "@remora/guard";
import type { ClaudeError } from "../events.ts";
import { processFailure } from "./failures.ts";

const MAX_STDERR_LENGTH = 2000;

/** The Claude Code process of one run. The SDK says what to start and when; the run decides when it ends. */
export class ClaudeProcess {
  #guarded: GuardedProcess | undefined;
  #spawnError: Error | undefined;
  #stderr = "";
  readonly #timers: NodeJS.Timeout[] = [];

  readonly spawn = ({ command, args, cwd, env }: SpawnOptions): SpawnedProcess => {
    this.#guarded = spawnGuarded(command, args, { cwd, env });
    const { child } = this.#guarded;
    child.once("error", (error) => {
      this.#spawnError = error;
    });
    // What it started may hold its output open.
    child.once("exit", () => void this.end());
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-MAX_STDERR_LENGTH);
    });
    return child;
  };

  /** Ends it after a while, unless it is to end sooner already. */
  endIn(ms: number): void {
    this.#timers.push(setTimeout(() => void this.end(), ms));
  }

  keep(): void {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
  }

  async end(): Promise<void> {
    this.keep();
    await this.#guarded?.end();
  }

  failure(cause: unknown): ClaudeError {
    return processFailure(cause, this.#spawnError, this.#stderr);
  }
}
