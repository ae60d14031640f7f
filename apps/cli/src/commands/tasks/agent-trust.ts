import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProject, type LoadedConfig, loadConfig, type Project } from "@remora/config";
import { areSettingsTrusted, settingsFiles, trustSettings } from "@remora/config/internal";
import { type Task, Tasks } from "@remora/tasks";

/** Its settings are among the project's own trusted files. Every other agent's are trusted apart. */
export const CLAUDE = "claude";

/** Trusts the project's settings for the other agents, and returns their files. Trust the project first. */
export function trustOtherAgents(project: Project): string[] {
  const config = loadConfig(process.env, project).config.tasks;
  return Tasks.drivers(config)
    .filter((driver) => driver !== CLAUDE)
    .flatMap((driver) => {
      const places = Tasks.projectSettings(driver, config);
      trustSettings(process.env, project, places);
      return settingsFiles(project, places);
    });
}

/** Whether the user has trusted what the checkout holds for this agent. */
export function isTrustedWith(
  { driver, root }: Pick<Task, "driver" | "root">,
  { trusted, config }: LoadedConfig,
): boolean {
  if (driver === CLAUDE || !trusted) return trusted;
  if (!Tasks.drivers(config.tasks).includes(driver)) return false;
  return areSettingsTrusted(process.env, findProject(root), Tasks.projectSettings(driver, config.tasks));
}

/** The project's settings files for this agent, if they are not trusted. It throws for an unknown agent. */
export function untrustedSettings(driver: string, project: Project, loaded: LoadedConfig): string[] {
  const places =
    driver === CLAUDE
      ? [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"]
      : Tasks.projectSettings(driver, loaded.config.tasks);
  if (isTrustedWith({ driver, root: project.root }, loaded)) return [];
  return places.filter((place) => existsSync(join(project.root, place)));
}
