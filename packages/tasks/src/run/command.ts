import { runShell, type ShellResult } from "@remora/guard";
import { parseDuration } from "@remora/protocol";
import type { CommandKind } from "../task.ts";
import type { Run } from "./context.ts";

/** The first error is near the start of an output, and the summary at its end. */
const KEPT = { head: 4000, tail: 8000 };

export interface CommandResult extends ShellResult {
  command: string;
}

/** Runs a shell command at the top of the worktree. Whatever it leaves running is ended with it. */
export async function runCommand(
  run: Run,
  kind: CommandKind,
  command: string,
  extra: { input?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<CommandResult> {
  run.signal.throwIfAborted();
  const limit = run.config.command_timeout;
  run.emit({ type: "command", kind, command });
  const { exitCode, output } = await runShell(command, {
    cwd: run.task.worktree,
    env: { ...run.env, ...extra.env },
    input: extra.input,
    signal: run.signal,
    timeout: { milliseconds: parseDuration(limit), note: `Stopped after ${limit}, the limit of tasks.command_timeout` },
    keep: KEPT,
  });
  run.emit({ type: "command_result", kind, command, passed: exitCode === 0, output });
  return { command, exitCode, output };
}
