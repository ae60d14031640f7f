import { basename } from "node:path";
import { statusSocketPath } from "@remora/config";
import type { WaitReason } from "@remora/protocol";
import { reportStatus, type StatusReporter } from "@remora/rpc";
import type { Task, TaskStatus } from "@remora/tasks";
import { autostartOf, withDaemon } from "../../agent-status/client.ts";

const AGENT = "task";
const REASONS: Partial<Record<TaskStatus, WaitReason>> = {
  done: "done",
  pending: "question",
  blocked: "question",
  exhausted: "error",
  failed: "error",
};

export interface Bar extends Pick<StatusReporter, "update"> {
  finish(status: TaskStatus | undefined, isDetached: boolean): Promise<void>;
}

/** Shows a task as working, under the pane that started it. The bar is a courtesy, so nothing here fails. */
export async function showInBar(task: Task): Promise<Bar> {
  const { env } = process;
  const identity = {
    agent: AGENT,
    session: basename(task.root) || AGENT,
    pane: env.TMUX_PANE,
    tmux: env.TMUX,
    cwd: task.worktree,
  };
  await removeFromBar(task);
  // Outside tmux there is no bar to start a daemon for.
  const autostart = env.TMUX ? autostartOf(undefined) : undefined;
  const reporter = reportStatus({ socketPath: statusSocketPath(env), autostart, state: "working", ...identity });
  return {
    update: reporter.update,
    async finish(status, isDetached) {
      const reason = status && REASONS[status];
      // A lease outlives this process, so that the user sees the task waiting from another window.
      if (reason && (env.TMUX_PANE || isDetached || status === "pending")) {
        const lease = { ...identity, key: task.id, state: "waiting", reason } as const;
        await withDaemon({}, (daemon) => daemon.request("upsert", lease)).catch(() => {});
      }
      reporter.close();
    },
  };
}

/** Ends the lease that a stopped task left. */
export async function removeFromBar({ worktree }: Task): Promise<void> {
  await withDaemon({}, async (daemon) => {
    const { sessions } = await daemon.request("status", {});
    const own = sessions
      .flatMap(({ agents }) => agents)
      .filter(({ agent, cwd }) => agent === AGENT && cwd === worktree);
    for (const { agent_id } of own) await daemon.request("unregister", { agent_id });
  }).catch(() => {});
}
