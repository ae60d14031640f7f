import { realpathSync } from "node:fs";
import { join } from "node:path";
import { type HookProgram, hooksRule, ownHooks } from "../edit/hooks.ts";
import { readTextFile } from "../edit/text-file.ts";
import { addToml, readToml, removeToml } from "../edit/toml.ts";
import { type FileRule, type Finding, folderOf, hasAgent, type Machine, type Target } from "../target.ts";

/** Under Codex's shared server, only the title tells which pane holds a session. It also shows an approval. */
const TITLE = ["activity", "project-name", "thread-id"];
const APPROVE = 'start codex, and trust the new hooks when it asks. Until then it skips them, as "codex exec" does';

export const codex: Target = {
  name: "codex",
  summary: "Codex's hooks, and its session's id in the pane's title",
  isFound: (machine) => hasAgent(machine, "codex", codexFile(machine, "")),
  rules: (machine) => [hooksRule(machine, codexFile(machine, "hooks.json"), "codex"), titleRule(machine)],
  advice: (machine) => findings(machine).map(({ text, fix }) => `Codex: ${text}. To mend that, ${fix}.`),
  check: async (machine) => findings(machine),
};

export function codexFile(machine: Machine, name: string): string {
  return join(folderOf(machine, "CODEX_HOME", ".codex"), name);
}

/** A title that the user has chosen stays as it is. */
function titleRule(machine: Machine): FileRule {
  return {
    path: codexFile(machine, "config.toml"),
    install: (text = "") =>
      readToml(text, ["tui", "terminal_title"]) ? text : addToml(text, "tui", { terminal_title: TITLE }),
    uninstall: (text) => text && (removeToml(text, "tui", ["terminal_title"]) || undefined),
  };
}

export function unapprovedHooks(machine: Machine, program: HookProgram): Finding[] {
  const [hooksPath, configPath] = [codexFile(machine, "hooks.json"), codexFile(machine, "config.toml")];
  const config = readTextFile(configPath).text ?? "";
  const isTrusted = ownHooks(readTextFile(hooksPath).text ?? "", program).every(({ event, group, handler }) => {
    const key = `${event.replace(/\B[A-Z]/g, "_$&").toLowerCase()}:${group}:${handler}`;
    const paths = [hooksPath, realpathSync(hooksPath), join(realpathSync(codexFile(machine, "")), "hooks.json")];
    return paths.some((path) => readToml(config, ["hooks", "state", `${path}:${key}`, "trusted_hash"]));
  });
  return isTrusted ? [] : [{ level: "problem", text: "its hooks wait for your approval", fix: APPROVE }];
}

function findings(machine: Machine): Finding[] {
  const configPath = codexFile(machine, "config.toml");
  const config = readTextFile(configPath).text ?? "";
  const found = unapprovedHooks(machine, "agent-status-hook");
  if (readToml(config, ["features", "hooks"]) === false) {
    found.push({
      level: "problem",
      text: "its hooks are turned off",
      fix: `remove "hooks" from [features] in ${configPath}`,
    });
  }
  const title = readToml(config, ["tui", "terminal_title"]);
  const isShared = readToml(config, ["features", "daemon_auto_start"]) !== false;
  if (isShared && !(Array.isArray(title) && title.some((item) => ["thread-id", "session-id"].includes(item)))) {
    const fix = `add "activity" and "thread-id" to terminal_title in ${configPath}`;
    found.push({ level: "problem", text: "its sessions will show with no pane", fix });
  }
  return found;
}
