import { loadPersona, personaNames } from "@remora/claude";
import { loadConfig } from "@remora/config";
import { projectIds } from "@remora/config/internal";
import { errorMessage, RemoraError } from "@remora/protocol";
import type { Task } from "@remora/tasks";
import { print, printJson, printTable, warn } from "../../output.ts";
import { removeFromBar } from "./bar.ts";
import { listed } from "./list.ts";
import { type CommonOptions, findTask, openTasks, personaFolders, projectOf } from "./locate.ts";
import { nextSteps, statusText, taskJson, verdict } from "./outcome.ts";
import { removeTask } from "./remove.ts";
import { dollars, duration, hasColour, paint, renderEvent, type Style } from "./render.ts";

const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };
const BINARY_PATCH = /^GIT binary patch\n.*?(?=^diff --git |(?!.))/gms;

export async function show(id: string, options: CommonOptions): Promise<void> {
  const task = await findTask(openTasks(), id, options);
  if (options.json) return printJson(taskJson(task));
  print(`${task.description}\n`);
  printTable([
    ["id", task.id],
    ["status", statusText(task)],
    ["with", task.driver],
    ["persona", task.persona.name],
    ["worktree", task.worktree],
    ["base", `${task.base_commit.slice(0, 12)} ${task.base_branch ?? ""}`],
    ...task.after.map((parent) => ["after", parent]),
    ...(task.session_id ? [["session", task.session_id]] : []),
    ...task.checks.map((check) => ["check", check]),
    ["iterations", `${task.iterations} of ${task.max_iterations}`],
    ["cost", dollars(task.cost_usd) + (task.budget_usd === null ? "" : ` of ${dollars(task.budget_usd)}`)],
    ["time", duration(task.elapsed_seconds) + (task.timeout === null ? "" : ` of ${task.timeout}`)],
  ]);
  if (task.summary) print(`\n${task.summary}`);
  print(`\n${verdict(task)}`);
  print(nextSteps(task).join("\n"));
}

export async function log(id: string, { follow, json }: CommonOptions & { follow?: boolean }): Promise<void> {
  for await (const entry of openTasks().log(id, { follow })) {
    if (json) printJson(entry);
    else process.stdout.write(renderEvent(entry, { colour: hasColour(process.stdout), whole: true }));
  }
}

export async function diff(id: string, options: CommonOptions & { stat?: boolean }): Promise<void> {
  const tasks = openTasks();
  const task = await findTask(tasks, id, options);
  const patch = await tasks.diff(task.id, options);
  if (options.json) return printJson({ diff: patch.toString(), base: await tasks.forkPoint(task.id) });
  // Into a file or a pipe it goes byte for byte, so that `git apply` takes it.
  if (!process.stdout.isTTY) return void process.stdout.write(patch);
  const style = (line: string): Style => (hasColour(process.stdout) && DIFF_STYLES[line.charAt(0)]) || "plain";
  const text = patch.toString().replace(BINARY_PATCH, "Binary file\n");
  const lines = (text.trimEnd() || "No changes.").split(/\r?\n/);
  process.stdout.write(lines.map((line) => `${paint(line, style(line))}\n`).join(""));
}

export async function cancel(id: string, { json }: CommonOptions): Promise<void> {
  const task = await openTasks().cancel(id);
  await removeFromBar(task);
  if (json) printJson(taskJson(task));
  else
    print(
      task.status === "cancelled"
        ? `${task.id} is cancelled. Its work is kept.`
        : `${task.id} has ended already: it is ${task.status}.`,
    );
}

export async function clean(ids: string[], options: CommonOptions & { force?: boolean }): Promise<void> {
  if (options.force && ids.length === 0) throw new RemoraError("usage", "--force throws work away, so name each task.");
  const tasks = openTasks();
  const hasEnded = ({ status }: Task): boolean => !["queued", "running", "pending", "interrupted"].includes(status);
  const chosen = ids.length > 0 ? ids.map((id) => tasks.get(id)) : listed(tasks, options, false).filter(hasEnded);
  const removed: string[] = [];
  const kept: { id: string; reason: string }[] = [];
  for (const task of chosen) {
    try {
      await removeTask(tasks, await findTask(tasks, task.id, options), options);
      await removeFromBar(task);
      removed.push(task.id);
    } catch (error) {
      kept.push({ id: task.id, reason: errorMessage(error) });
    }
  }
  if (ids.length > 0 && kept.length > 0) process.exitCode = 1;
  if (options.json) return printJson({ removed, kept });
  for (const id of removed) print(`Removed ${id}.`);
  for (const { reason } of kept) print(reason);
  if (chosen.length === 0) print("No task of this project has ended, so there is nothing to remove.");
}

export function discoveries(options: CommonOptions & { forget?: string }): void {
  const tasks = openTasks();
  const { repository } = projectIds(projectOf(options));
  if (options.forget !== undefined) tasks.forgetDiscovery(repository, options.forget);
  const found = tasks.discoveries(repository);
  if (options.json) printJson({ discoveries: found });
  else if (found.length === 0) print("There are no discoveries.");
  else printTable([["ID", "FOR", "DISCOVERY"], ...found.map(({ id, persona, text }) => [id, persona ?? "all", text])]);
}

export function personas(options: CommonOptions): void {
  const project = projectOf(options);
  const folders = personaFolders(project, loadConfig(process.env, project).trusted);
  const found = personaNames(folders).flatMap((name) => {
    try {
      return loadPersona(name, folders);
    } catch (error) {
      warn(errorMessage(error));
      return [];
    }
  });
  if (options.json) printJson({ personas: found });
  else printTable(found.map(({ name, description, path }) => [name, description, path ?? "built in"]));
}
