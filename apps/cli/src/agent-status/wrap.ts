import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { basename } from "node:path";
import { statusSocketPath } from "@remora/config";
import { errorCode, errorMessage, type LiveState } from "@remora/protocol";
import { reportStatus } from "@remora/rpc";
import { warn } from "../output.ts";
import { autostartOf } from "./client.ts";

export interface WrapOptions {
  socket?: string;
  agent?: string;
  session?: string;
  state: LiveState;
}

/** Runs a program as if it were not wrapped: the same terminal, signals and exit status. */
export async function wrap(program: string, args: string[], options: WrapOptions): Promise<void> {
  const { env } = process;
  // The terminal sends its own signals to the program too, and a second Ctrl-C would make many agents quit.
  const fromTerminal = process.stdin.isTTY ? ["SIGINT", "SIGQUIT"] : [];
  const signals = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, () => fromTerminal.includes(signal) || child.kill(signal));
  const child = spawn(program, args, { stdio: "inherit" });
  try {
    await once(child, "spawn");
  } catch (error) {
    const isMissing = errorCode(error) === "ENOENT";
    warn(`agent-status: cannot run ${program}: ${isMissing ? "there is no such program" : errorMessage(error)}`);
    process.exit(isMissing ? 127 : 126);
  }
  const reporter = reportStatus({
    socketPath: statusSocketPath(env, options.socket),
    autostart: autostartOf(options.socket),
    agent: options.agent || basename(program),
    session: options.session || basename(process.cwd()),
    pane: env.TMUX_PANE,
    tmux: env.TMUX,
    cwd: process.cwd(),
    state: options.state,
  });
  await once(child, "exit");
  reporter.close();
  process.exit(child.signalCode ? 128 + constants.signals[child.signalCode] : child.exitCode);
}
