import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { statusSocketPath } from "@remora/config";
import { statusLogPath } from "@remora/config/internal";
import type { TurnResult } from "@remora/protocol";
import { reportStatus, type StatusReporter } from "@remora/rpc";

const DAEMON_SCRIPT = fileURLToPath(new URL("../../daemon/dist/daemon.js", import.meta.url));

/** Shows one client's turns in the tmux bar, under that client's pane. */
export class Presence {
  place: { pane?: string | undefined; tmux?: string | undefined } = {};
  readonly #env: NodeJS.ProcessEnv;
  readonly #root: string;
  /** A turn that ended on a question stays in the bar until the next one, or until its client leaves. */
  #asking: StatusReporter | undefined;
  #hasLeft = false;

  constructor(env: NodeJS.ProcessEnv, root: string) {
    this.#env = env;
    this.#root = root;
  }

  async during(turn: () => Promise<TurnResult>): Promise<TurnResult> {
    this.#asking?.close();
    const socketPath = statusSocketPath(this.#env);
    const command = [process.execPath, DAEMON_SCRIPT, "--socket", socketPath] as const;
    const autostart = { command, env: this.#env, logPath: statusLogPath(this.#env) };
    const identity = { agent: "remora", session: basename(this.#root) || "remora", cwd: this.#root, ...this.place };
    const reporter = reportStatus({ socketPath, autostart, ...identity, state: "working" });
    try {
      const result = await turn();
      if (!result.question || this.#hasLeft) return result;
      this.#asking?.close();
      this.#asking = reporter;
      reporter.update("waiting", "question");
      return result;
    } finally {
      if (this.#asking !== reporter) reporter.close();
    }
  }

  leave(): void {
    this.#hasLeft = true;
    this.#asking?.close();
  }
}
