import { join } from "node:path";
import { hooksRule } from "../edit/hooks.ts";
import { folderOf, hasAgent, type Machine, type Target } from "../target.ts";

export const gemini: Target = {
  name: "gemini",
  summary: "Gemini CLI's hooks",
  isFound: (machine) => hasAgent(machine, "gemini", folder(machine)),
  rules: (machine) => [hooksRule(machine, geminiSettings(machine), "gemini")],
};

export function geminiSettings(machine: Machine): string {
  return join(folder(machine), "settings.json");
}

function folder(machine: Machine): string {
  return join(folderOf(machine, "GEMINI_CLI_HOME", ""), ".gemini");
}
