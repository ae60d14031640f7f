import type { TasksConfig } from "@remora/protocol";
import type { Driver } from "../driver.ts";
import type { AcpAgent } from "./agent.ts";

export function acpDriver(agent: AcpAgent): Driver {
  const { title, projectSettings, canIgnoreProjectSettings } = agent;
  return {
    title,
    projectSettings,
    canIgnoreProjectSettings,
    async *runTurn(turn) {
      // Only a task that needs them loads the SDKs of ACP and MCP.
      const { runAcpTurn } = await import("./turn.ts");
      yield* runAcpTurn(agent, turn);
    },
  };
}

/** The agent that an entry of `tasks.agents` describes. */
export function customAgent(name: string, entry: TasksConfig["agents"][string], known?: AcpAgent): AcpAgent {
  const { command, settings } =
    typeof entry === "string" || Array.isArray(entry) ? { command: entry, settings: [] } : entry;
  return {
    title: name,
    howToLogIn: "Log in with the agent's own program.",
    canIgnoreProjectSettings: false,
    ...known,
    command: typeof command === "string" ? ["/bin/sh", "-c", `${command} "$@"`, name] : command,
    howToInstall: `Install it, or mend tasks.agents.${name} in remora.yaml.`,
    projectSettings: [...(known?.projectSettings ?? []), ...settings],
  };
}
