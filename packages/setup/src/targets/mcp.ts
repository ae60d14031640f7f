import { join } from "node:path";
import { addJson, readJson, removeJson, unlessEmpty } from "../edit/json.ts";
import { addToml, readToml, removeTomlTable } from "../edit/toml.ts";
import { type FileRule, folderOf, launcher, type Machine, type Target } from "../target.ts";
import { claude } from "./claude.ts";
import { codex, codexFile } from "./codex.ts";

/** Codex hands a server only a few variables, and those it is told to. Without these, `remora mcp` would start a second host. */
const PLACE_VARIABLES = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "AGENT_STATUS_SOCKET"];

export const mcp: Target = {
  name: "mcp",
  summary: "`remora mcp` as a server for Claude Code and Codex",
  isOptional: true,
  isFound: (machine) => Boolean(claude.isFound?.(machine) || codex.isFound?.(machine)),
  rules(machine) {
    const [hasClaude, hasCodex] = [claude.isFound?.(machine), codex.isFound?.(machine)];
    // With neither installed yet, both are made ready.
    const only = (rule: FileRule, isWanted: boolean): FileRule =>
      isWanted ? rule : { ...rule, install: (text) => text };
    return [only(claudeRule(machine), hasClaude || !hasCodex), only(codexRule(machine), hasCodex || !hasClaude)];
  },
  advice: () => ["The agents find the MCP server when they next start."],
};

/** A server of that name with another command is the user's own, and stays. */
function isOwn(command: unknown): boolean {
  return typeof command === "string" && command.endsWith("/remora/bin/remora");
}

function claudeRule(machine: Machine): FileRule {
  const command = launcher(machine, "remora");
  const entry = ["mcpServers", "remora"];
  const remove = (text: string): string =>
    isOwn(readJson(text, [...entry, "command"])) ? removeJson(text, entry) : text;
  return {
    path: join(folderOf(machine, "CLAUDE_CONFIG_DIR", ""), ".claude.json"),
    install(text = "") {
      const base = readJson(text, [...entry, "command"]) === command ? text : remove(text);
      return readJson(base, entry) ? base : addJson(base, entry, { type: "stdio", command, args: ["mcp"] });
    },
    uninstall: (text) => unlessEmpty(text, remove(text)),
  };
}

function codexRule(machine: Machine): FileRule {
  const command = launcher(machine, "remora");
  const entry = ["mcp_servers", "remora"];
  const remove = (text: string): string =>
    isOwn(readToml(text, [...entry, "command"])) ? removeTomlTable(text, entry.join(".")) : text;
  return {
    path: codexFile(machine, "config.toml"),
    install(text = "") {
      const base = readToml(text, [...entry, "command"]) === command ? text : remove(text);
      if (!readToml(base, entry))
        return addToml(base, entry.join("."), { command, args: ["mcp"], env_vars: PLACE_VARIABLES });
      const lacksVariables =
        readToml(base, [...entry, "command"]) === command && !readToml(base, [...entry, "env_vars"]);
      return lacksVariables ? addToml(base, entry.join("."), { env_vars: PLACE_VARIABLES }) : base;
    },
    uninstall: (text) => text && (remove(text) || undefined),
  };
}
