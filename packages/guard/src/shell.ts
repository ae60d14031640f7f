import { once } from "node:events";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { spawnGuarded } from "./spawn.ts";

const DRAIN_MS = 500;

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | undefined;
  /** Ends the command, and makes the call throw. */
  signal: AbortSignal;
  /** Ends the command, and adds `note` to its output. */
  timeout: { milliseconds: number; note: string };
  /** How many characters of a long output to keep, from its start and from its end. */
  keep: { head: number; tail: number };
}

export interface ShellResult {
  /** Null when it was ended by a signal or took too long. */
  exitCode: number | null;
  /** Both streams in the order written, without terminal codes. */
  output: string;
}

/** Runs a shell command. Whatever it leaves running is ended with it. */
export async function runShell(command: string, options: ShellOptions): Promise<ShellResult> {
  const { cwd, env, signal, timeout } = options;
  signal.throwIfAborted();
  const limit = AbortSignal.timeout(timeout.milliseconds);
  const { child, end } = spawnGuarded("/bin/sh", ["-c", `exec 2>&1; ${command}`], { cwd, env });
  const output = new BoundedText(options.keep);
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => output.add(text));
  child.stdin.on("error", () => {}).end(options.input);
  let exitCode: number | null = null;
  try {
    await once(child, "exit", { signal: AbortSignal.any([signal, limit]) });
    exitCode = child.exitCode;
  } catch (error) {
    signal.throwIfAborted();
    if (!limit.aborted) throw error;
    output.add(`\n[${timeout.note}]`);
  } finally {
    await end();
    const drained = Promise.allSettled([finished(child.stdout), finished(child.stderr)]);
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    child.stdout.destroy();
    child.stderr.destroy();
  }
  return { exitCode, output: stripVTControlCharacters(output.text).trim() };
}

class BoundedText {
  readonly #keep: ShellOptions["keep"];
  #head = "";
  #tail = "";
  #length = 0;

  constructor(keep: ShellOptions["keep"]) {
    this.#keep = keep;
  }

  add(text: string): void {
    const room = this.#keep.head - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-this.#keep.tail);
    this.#length += text.length;
  }

  get text(): string {
    const omitted = this.#length - this.#head.length - this.#tail.length;
    const text = this.#head + (omitted > 0 ? `\n[${omitted} characters left out]\n` : "") + this.#tail;
    // A cut may fall inside a character, and a model's API refuses half of one.
    return Buffer.from(text).toString();
  }
}
