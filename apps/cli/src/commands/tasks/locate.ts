import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProject, type LoadedConfig, loadConfig, type Project } from "@remora/config";
import { configHome, dataHome, hasTrustLapsed, projectIds, trustedFiles, trustProject } from "@remora/config/internal";
import { RemoraError } from "@remora/protocol";
import { type Task, Tasks } from "@remora/tasks";
import { warn } from "../../output.ts";

export interface CommonOptions {
  root?: string;
  json?: boolean;
}

export function openTasks(): Tasks {
  return new Tasks(dataHome(process.env), process.env);
}

export function projectOf({ root = "." }: CommonOptions): Project {
  return findProject(root);
}

/** A task is found from any folder. If its checkout has moved, and this is the new place, it follows. */
export async function findTask(tasks: Tasks, id: string, options: CommonOptions): Promise<Task> {
  const task = tasks.get(id);
  if (existsSync(task.root) || task.status === "running") return task;
  const project = projectOf(options);
  return projectIds(project).repository === task.repository ? tasks.relocate(task.id, project.root) : task;
}

/** The settings, for something that is about to spend money. */
export async function settingsFor(project: Project, options: CommonOptions): Promise<LoadedConfig> {
  if (!loadConfig(process.env, project).trusted && hasTrustLapsed(process.env, project))
    await renewTrust(project, options);
  const loaded = loadConfig(process.env, project);
  for (const notice of loaded.notices) warn(notice);
  if (loaded.errors.length === 0) return loaded;
  throw new RemoraError("invalid_config", `No task runs until these settings are mended:\n${loaded.errors.join("\n")}`);
}

/** Asks at a terminal, and throws unless the answer is yes. */
async function renewTrust(project: Project, { json }: CommonOptions): Promise<void> {
  if (!json && process.stdin.isTTY && process.stdout.isTTY) {
    const { confirm } = await import("@clack/prompts");
    const files = trustedFiles(project).join(", ") || "none is left";
    const message = `The project's settings have changed since you trusted them (${files}). Trust them as they are now?`;
    if ((await confirm({ message, initialValue: false })) === true) return trustProject(process.env, project);
  }
  throw new RemoraError(
    "trust_lapsed",
    `The settings of ${project.root} (remora.yaml, .claude, .mcp.json or a persona) have changed since you trusted them, ` +
      "so a task would run without its checks and caps. Read them, then run `remora trust`. " +
      "To go on without them, run `remora trust --revoke`.",
  );
}

/** The user's, and then the project's if it is trusted. */
export function personaFolders(project: Project, trusted: boolean): string[] {
  const [users, projects] = [join(configHome(process.env), "personas"), join(project.root, ".remora/personas")];
  if (trusted) return [users, projects];
  if (existsSync(projects)) warn(`${projects} is not trusted, so it is ignored. Read it, then run \`remora trust\`.`);
  return [users];
}
