import { join } from "node:path";
import { agentPlugin } from "../edit/own-file.ts";
import { folderOf, hasAgent, type Machine, type Target } from "../target.ts";

export const pi: Target = {
  name: "pi",
  summary: "an extension for Pi",
  isFound: (machine) => hasAgent(machine, "pi", folder(machine)),
  rules: (machine) => [agentPlugin(machine, join(piExtensions(machine), "remora.ts"), "pi")],
};

export function piExtensions(machine: Machine): string {
  return join(folder(machine), "extensions");
}

function folder(machine: Machine): string {
  return folderOf(machine, "PI_CODING_AGENT_DIR", ".pi/agent");
}
