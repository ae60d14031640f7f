import { basename } from "node:path";
import { statusSocketPath } from "@remora/config";
import { statusLogPath } from "@remora/config/internal";
import type { ReportOptions } from "@remora/rpc";

/** The `agent-status` launcher. Set-up defines it at the top of each plugin that it installs. */
declare const AGENT_STATUS_LAUNCHER: string;

/** Where the agent that loaded this plugin runs, and how it reaches the daemon. */
export function placeOfAgent(cwd: string): Omit<ReportOptions, "agent" | "state"> {
  const { env, pid } = process;
  const socketPath = statusSocketPath(env);
  const command = [AGENT_STATUS_LAUNCHER, "daemon", "--on-demand", "--socket", socketPath] as const;
  const autostart = { command, env, logPath: statusLogPath(env) };
  return { socketPath, autostart, session: basename(cwd), pane: env.TMUX_PANE, tmux: env.TMUX, cwd, pid };
}
