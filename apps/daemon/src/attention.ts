import { spawn } from "node:child_process";
import { errorMessage, type LiveAgent, type WaitReason } from "@remora/protocol";
import type { AgentChange, Registry } from "@remora/registry";
import { announce, ringBell } from "@remora/tmux/internal";
import type { Log } from "./log.ts";
import type { Servers } from "./servers.ts";
import type { Settings } from "./settings.ts";

const LOOK_MS = 2000;
/** A wait that another hook answers at once is not worth an alert. */
const ALERT_DELAY_MS = 250;
const COMMAND_TIMEOUT_MS = 30_000;
const MAX_RUNNING_COMMANDS = 8;

const PHRASES: Record<WaitReason, string> = {
  permission: "needs permission",
  question: "has a question",
  error: "hit an error",
  done: "is done",
};

export interface AttentionOptions {
  registry: Registry;
  servers: Servers;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  log: Log;
}

/** What follows from where the user looks: a finished agent in view turns idle, and one out of sight alerts. */
export class Attention {
  readonly #options: AttentionOptions;
  /** By the `sequence` of the state that is looked at. */
  readonly #looks = new Map<number, NodeJS.Timeout>();
  #runningCommands = 0;

  constructor(options: AttentionOptions) {
    this.#options = options;
    options.registry.onChange((change) => this.#onChange(change));
  }

  /** Starts the clock of each finished agent that has the focus, and stops the others. */
  review(): void {
    const { registry, servers } = this.#options;
    const inView = registry.all().filter((agent) => agent.reason === "done" && servers.paneOf(agent)?.focused);
    for (const [sequence, timer] of this.#looks) {
      if (inView.some((agent) => agent.sequence === sequence)) continue;
      clearTimeout(timer);
      this.#looks.delete(sequence);
    }
    for (const agent of inView.filter(({ sequence }) => !this.#looks.has(sequence))) {
      const markSeen = (): unknown => this.#ifUnchanged(agent) && registry.update(agent.agent_id, { state: "idle" });
      this.#looks.set(agent.sequence, setTimeout(markSeen, LOOK_MS));
    }
  }

  #onChange({ before, after }: AgentChange): void {
    if (after?.state !== "waiting" || after.sequence === before?.sequence) return;
    setTimeout(() => this.#alert(after).catch((error) => this.#options.log(errorMessage(error))), ALERT_DELAY_MS);
  }

  #ifUnchanged({ agent_id, sequence }: LiveAgent): LiveAgent | undefined {
    const current = this.#options.registry.get(agent_id);
    return current?.sequence === sequence ? current : undefined;
  }

  async #alert(waiting: LiveAgent): Promise<void> {
    const { servers, settings } = this.#options;
    const { bell, message, command, alert_on } = settings.current;
    await servers.settled();
    const agent = this.#ifUnchanged(waiting);
    if (!agent || !alert_on.includes(agent.reason ?? "done") || servers.paneOf(agent)?.visible) return;
    if (command) this.#run(command, agent);
    const text = `${agent.agent} in ${agent.session} ${agent.reason ? PHRASES[agent.reason] : "waits"}`;
    for (const server of agent.server ? [agent.server] : servers.names()) {
      const { tmux, layout } = servers.link(server);
      const alerts = layout?.clients.map((client) => [
        bell && ringBell(client),
        message && announce(tmux, client, text),
      ]);
      await Promise.all(alerts?.flat() ?? []);
    }
  }

  /** Names reach the command as variables only, so they cannot become shell code. */
  #run(command: string, agent: LiveAgent): void {
    const { env, log } = this.#options;
    if (this.#runningCommands >= MAX_RUNNING_COMMANDS) {
      log(`status.command is left out, since ${MAX_RUNNING_COMMANDS} are still running`);
      return;
    }
    const { session, pane, cwd, reason, server } = agent;
    const fields = { ID: agent.agent_id, AGENT: agent.agent, SESSION: session, PANE: pane, CWD: cwd, REASON: reason };
    const variables = Object.entries(fields).map(([name, value]) => [`AGENT_STATUS_${name}`, value ?? ""]);
    const child = spawn("/bin/sh", ["-c", command], {
      env: {
        ...env,
        ...Object.fromEntries(variables),
        TMUX: server ? `${server},0,0` : undefined,
        TMUX_PANE: undefined,
      },
      stdio: "ignore",
      timeout: COMMAND_TIMEOUT_MS,
    });
    this.#runningCommands++;
    child.on("error", (error) => log(`status.command: ${error.message}`));
    child.on("close", (code, signal) => {
      this.#runningCommands--;
      if (code !== 0) log(`status.command ended with ${signal ?? `status ${code}`}`);
    });
  }
}
