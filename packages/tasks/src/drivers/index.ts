import { RemoraError, type TasksConfig } from "@remora/protocol";
import { acpDriver, customAgent } from "./acp/driver.ts";
import { claudeDriver } from "./claude/driver.ts";
import { codex } from "./codex/agent.ts";
import type { Driver } from "./driver.ts";
import { gemini } from "./gemini/agent.ts";
import { opencode } from "./opencode/agent.ts";

export const DEFAULT_DRIVER = "claude";

const ACP_AGENTS = new Map(Object.entries({ codex, gemini, opencode }));

/** An entry of `tasks.agents` with the name of a known agent only changes how that one is started. */
export function driverOf(name: string, config: TasksConfig): Driver {
  if (name === DEFAULT_DRIVER) return claudeDriver(config.executable);
  const known = ACP_AGENTS.get(name);
  const entry = new Map(Object.entries(config.agents)).get(name);
  const agent = entry ? customAgent(name, entry, known) : known;
  if (agent) return acpDriver(agent);
  const advice = `There are: ${driverNames(config).join(", ")}. Add another under tasks.agents in remora.yaml.`;
  throw new RemoraError("no_such_driver", `"${name}" is not an agent that tasks can run with. ${advice}`);
}

export function driverNames(config: TasksConfig): string[] {
  return [...new Set([DEFAULT_DRIVER, ...ACP_AGENTS.keys(), ...Object.keys(config.agents)])];
}

/** Over ACP an agent need not report its cost, and cannot be told to stop at one. */
export function canCapMoney(name: string): boolean {
  return name === DEFAULT_DRIVER;
}
