import { once } from "node:events";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { spawnGuarded } from "@remora/guard";
import { parseDuration } from "@remora/protocol";
import type { CommandKind } from "../task.ts";
import type { Run } from "./context.ts";

/** The first error is near the start of an output, and the summary at its end. */
const HEAD_LENGTH = 4000;
const TAIL_LENGTH = 8000;
const DRAIN_MS = 500;

export interface CommandResult {
  command: string;
  /** Null when it was ended by a signal or took too long. */
  exitCode: number | null;
  output: string;
}

/** Runs a shell command at the top of the worktree. Whatever it leaves running is ended with it. */
export async function runCommand(
  run: Run,
  kind: CommandKind,
  command: string,
  extra: { input?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<CommandResult> {
  run.signal.throwIfAborted();
  const limit = AbortSignal.timeout(parseDuration(run.config.command_timeout));
  run.emit({ type: "command", kind, command });
  const env = { ...run.env, ...extra.env };
  const { child, end } = spawnGuarded("/bin/sh", ["-c", `exec 2>&1; ${command}`], { cwd: run.task.worktree, env });
  const output = new BoundedText();
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => output.add(text));
  child.stdin.on("error", () => {}).end(extra.input);
  let exitCode: number | null = null;
  try {
    await once(child, "exit", { signal: AbortSignal.any([run.signal, limit]) });
    exitCode = child.exitCode;
  } catch (error) {
    run.signal.throwIfAborted();
    if (!limit.aborted) throw error;
    output.add(`\n[Stopped after ${run.config.command_timeout}, the limit of tasks.command_timeout]`);
  } finally {
    await end();
    const drained = Promise.allSettled([finished(child.stdout), finished(child.stderr)]);
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    child.stdout.destroy();
    child.stderr.destroy();
  }
  const result = { command, exitCode, output: stripVTControlCharacters(output.text).trim() };
  run.emit({ type: "command_result", kind, command, passed: exitCode === 0, output: result.output });
  return result;
}

class BoundedText {
  #head = "";
  #tail = "";
  #length = 0;

  add(text: string): void {
    const room = HEAD_LENGTH - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL_LENGTH);
    this.#length += text.length;
  }

  get text(): string {
    const omitted = this.#length - this.#head.length - this.#tail.length;
    const text = this.#head + (omitted > 0 ? `\n[${omitted} characters left out]\n` : "") + this.#tail;
    // A cut may fall inside a character, and the API refuses half of one.
    return Buffer.from(text).toString();
  }
}
