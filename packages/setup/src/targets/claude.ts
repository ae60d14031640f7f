import { join } from "node:path";
import { knowsEvent } from "../agent-versions.ts";
import { hooksRule, ownHooks } from "../edit/hooks.ts";
import { readJson } from "../edit/json.ts";
import { readTextFile } from "../edit/text-file.ts";
import { folderOf, hasAgent, type Machine, type Target } from "../target.ts";

export const claude: Target = {
  name: "claude",
  summary: "Claude Code's hooks",
  isFound: (machine) => hasAgent(machine, "claude", folder(machine)),
  rules: (machine) => [hooksRule(machine, claudeSettings(machine), "claude")],
  advice: () => ["A Claude Code that is already running may need a restart."],
  whyOutdated(machine) {
    const hooks = ownHooks(readTextFile(claudeSettings(machine)).text ?? "", "agent-status-hook");
    const unknown = hooks.map(({ event }) => event).filter((event) => !knowsEvent(machine, "claude", event));
    if (unknown.length === 0) return undefined;
    return `version ${machine.agentVersions?.claude} has no hook event ${unknown.join(" or ")}, and may warn at each start`;
  },
  async check(machine) {
    const path = claudeSettings(machine);
    if (readJson(readTextFile(path).text ?? "", ["disableAllHooks"]) !== true) return [];
    return [{ level: "problem", text: "its hooks are turned off", fix: `remove "disableAllHooks" from ${path}` }];
  },
};

function folder(machine: Machine): string {
  return folderOf(machine, "CLAUDE_CONFIG_DIR", ".claude");
}

export function claudeSettings(machine: Machine): string {
  return join(folder(machine), "settings.json");
}
