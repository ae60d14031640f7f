import { join } from "node:path";
import { agentPlugin } from "../edit/own-file.ts";
import { folderOf, hasAgent, type Machine, type Target } from "../target.ts";

export const opencode: Target = {
  name: "opencode",
  summary: "a plugin for OpenCode",
  isFound: (machine) => hasAgent(machine, "opencode", folder(machine)),
  rules: (machine) => [agentPlugin(machine, join(opencodePlugins(machine), "remora.js"), "opencode")],
};

export function opencodePlugins(machine: Machine): string {
  return join(folder(machine), "plugins");
}

function folder(machine: Machine): string {
  return join(folderOf(machine, "XDG_CONFIG_HOME", ".config"), "opencode");
}
