// Which version of each terminal agent is installed, and what that means for its hooks.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { homeFolder } from "@remora/config/internal";
import { execa } from "execa";
import { type Finding, findProgram, type Machine } from "./target.ts";

const ANSWER_MS = 15_000;

interface Agent {
  /** Below this version, nothing is known of which hooks it has. */
  knownFrom: string;
  /** The first version that has each hook event. An event that is not listed is as old as `knownFrom`. */
  events?: Record<string, string>;
  /** Where its installer puts it, below the home folder. It may then be on PATH only as an alias. */
  paths?: string[];
}

const AGENTS: Record<string, Agent | undefined> = {
  claude: {
    knownFrom: "2.0.0",
    events: {
      PermissionRequest: "2.0.45",
      PostToolUseFailure: "2.0.56",
      StopFailure: "2.1.78",
      PostToolBatch: "2.1.118",
      Interrupt: "2.1.340",
    },
    paths: [".local/bin/claude", ".claude/local/claude"],
  },
  codex: { knownFrom: "0.177.3" },
  pi: { knownFrom: "0.74.2" },
  gemini: { knownFrom: "0.72.0" },
  opencode: { knownFrom: "1.19.5" },
};

/** Runs `--version` of those agents that are installed. */
export async function withAgentVersions(machine: Machine, names = Object.keys(AGENTS)): Promise<Machine> {
  const versions = await Promise.all(names.map(async (name) => [name, await askVersion(machine, name)]));
  return { ...machine, agentVersions: Object.fromEntries(versions) };
}

/** An agent whose version is not known is taken for a current one. */
export function isOlder(machine: Machine, agent: string, than: string): boolean {
  const version = machine.agentVersions?.[agent];
  return version !== undefined && version.localeCompare(than, "en", { numeric: true }) < 0;
}

export function knowsEvent(machine: Machine, agent: string, event: string): boolean {
  return !isOlder(machine, agent, AGENTS[agent]?.events?.[event] ?? "0");
}

export function checkVersion(machine: Machine, name: string): Finding[] {
  const agent = AGENTS[name];
  if (!agent) return [];
  if (!machine.agentVersions?.[name])
    return [
      { level: "note", text: `\`${name} --version\` gives no version here, so its hooks are those of the latest` },
    ];
  if (!isOlder(machine, name, agent.knownFrom)) return [];
  const text = `it is older than ${agent.knownFrom}, the first that Remora knows, and may lack some hooks`;
  return [{ level: "note", text, fix: `update ${name}` }];
}

async function askVersion(machine: Machine, name: string): Promise<string | undefined> {
  const { env } = machine;
  const program =
    findProgram(machine, name) ?? AGENTS[name]?.paths?.map((path) => join(homeFolder(env), path)).find(existsSync);
  if (!program) return undefined;
  const { all, failed } = await execa(program, ["--version"], {
    env,
    extendEnv: false,
    // Not the user's folder, since a cloned repository can hold settings that an agent acts on.
    cwd: tmpdir(),
    stdin: "ignore",
    all: true,
    reject: false,
    timeout: ANSWER_MS,
  });
  return failed ? undefined : /^(?:[\w-]+ )?v?(\d+\.\d+\.\d+)/m.exec(all ?? "")?.[1];
}
