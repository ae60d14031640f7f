import { existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { loadPersona } from "@remora/claude";
import { findProject, type LoadedConfig, loadConfig } from "@remora/config";
import { projectIds } from "@remora/config/internal";
import { RemoraError } from "@remora/protocol";
import type { Task, TaskSettings, Tasks } from "@remora/tasks";
import { warn } from "../../output.ts";
import { CLAUDE, untrustedSettings } from "./agent-trust.ts";
import { attend } from "./attend.ts";
import { briefOf } from "./code-agent.ts";
import { detach, startDue } from "./detach.ts";
import { type CommonOptions, findTask, openTasks, personaFolders, projectOf, settingsFor } from "./locate.ts";
import { printOutcome } from "./outcome.ts";

interface RunFlags extends CommonOptions {
  check?: string[];
  maxIterations?: number;
  budgetUsd?: number;
  timeout?: string;
  model?: string;
  allow?: string[];
  dangerouslySkipPermissions?: boolean;
  preflight: boolean;
  detach?: boolean;
}

export async function run(
  text: string,
  flags: RunFlags & { persona: string; with: string; budget: boolean; base?: string; after?: string[]; agent?: string },
): Promise<void> {
  const description = await textOf(text);
  const project = projectOf(flags);
  const loaded = await settingsFor(project, flags);
  const config = loaded.config.tasks;
  const persona = loadPersona(flags.persona, personaFolders(project, loaded.trusted));
  const driver = flags.with;
  const untrusted = untrustedSettings(driver, project, loaded).join(", ");
  if (untrusted && driver === CLAUDE)
    warn(
      "This project's Claude Code settings are not trusted, so they are ignored. Read them, then run `remora trust`.",
    );
  else if (untrusted)
    warn(`This project's settings for ${driver} (${untrusted}) are not trusted. Read them, then run \`remora trust\`.`);
  const tasks = openTasks();
  const task = await tasks.create({
    ...settingsOf(flags),
    ...(flags.agent !== undefined && (await briefOf(project.root, flags.agent))),
    description,
    root: project.root,
    repository: projectIds(project).repository,
    base: flags.base,
    after: flags.after,
    persona,
    checks: [...config.checks, ...(flags.check ?? [])],
    driver,
    model: flags.model ?? (driver === CLAUDE ? (persona.model ?? config.model) : null),
    maxIterations: flags.maxIterations ?? config.max_iterations,
    budgetUsd: flags.budgetUsd ?? (flags.budget ? config.budget_usd : null),
    timeout: flags.timeout ?? config.timeout,
  });
  await launch(tasks, task, loaded, flags);
}

export async function answer(id: string, text: string, flags: RunFlags): Promise<void> {
  const task = openTasks().get(id);
  if (task.status === "pending") return resume(task.id, text, flags);
  const advice = task.status === "running" ? "" : ` To tell it something, run \`remora tasks resume ${task.id} "…"\`.`;
  throw new RemoraError("not_pending", `${task.id} has no question: it is ${task.status}.${advice}`);
}

export async function resume(id: string, text: string | undefined, flags: RunFlags): Promise<void> {
  const message = text === undefined ? undefined : await textOf(text);
  const tasks = openTasks();
  const found = await findTask(tasks, id, flags);
  if (!existsSync(found.root)) {
    throw new RemoraError(
      "no_such_folder",
      `${found.root} is gone. If the project has moved, run this in its new place.`,
    );
  }
  const loaded = await settingsFor(findProject(found.root), flags);
  await launch(tasks, await tasks.revise(found.id, { ...settingsOf(flags), message }), loaded, flags);
}

/** The process that `--detach` starts. */
export async function detached(id: string, flags: Pick<RunFlags, "dangerouslySkipPermissions">): Promise<void> {
  const tasks = openTasks();
  const task = tasks.get(id);
  const loaded = loadConfig(process.env, findProject(task.root));
  await attend(tasks, task, loaded, { skipPermissions: flags.dangerouslySkipPermissions, isDetached: true });
}

async function launch(tasks: Tasks, task: Task, loaded: LoadedConfig, flags: RunFlags): Promise<void> {
  const { json, dangerouslySkipPermissions: skipPermissions } = flags;
  let latest = task;
  if (task.status !== "exhausted") {
    await startDue(tasks, task);
    latest = await (task.detached
      ? detach(tasks, task, skipPermissions)
      : attend(tasks, task, loaded, { json, skipPermissions }));
  }
  printOutcome(latest, json);
  const isUnderWay = latest.status === "running" || (latest.status === "queued" && task.detached);
  if (latest.status !== "done" && !isUnderWay) process.exitCode = 1;
}

function settingsOf(flags: RunFlags): TaskSettings {
  const { check: checks, detach: detached, allow, model, maxIterations, budgetUsd, timeout } = flags;
  const preflight = flags.preflight ? undefined : false;
  return { checks, detached, allow, model, maxIterations, budgetUsd, timeout, preflight };
}

async function textOf(argument: string): Promise<string> {
  if (argument !== "-") return argument;
  const bytes = await buffer(process.stdin);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new RemoraError("usage", "Standard input is not UTF-8 text. Convert it, for example with iconv.");
  }
}
