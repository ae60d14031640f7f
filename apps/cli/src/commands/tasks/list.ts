import { existsSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectIds } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import type { ClashReport } from "@remora/protocol/internal";
import type { Task, Tasks } from "@remora/tasks";
import { ClashWatch, clashesIn, describeClashesIn, describeUnchecked } from "../../clash-watch.ts";
import { oneLine, print, printJson, printTable, warn } from "../../output.ts";
import { type CommonOptions, openTasks, projectOf } from "./locate.ts";
import { statusText, taskJson } from "./outcome.ts";
import { dollars, firstLine } from "./render.ts";

const MAX_CLASHES_SHOWN = 3;
const WATCH_MS = 500;
const STARTING_SECONDS = 5;

export async function list(options: CommonOptions & { all?: boolean; clashes: boolean }): Promise<void> {
  const isAll = options.all || !projectOf(options).git;
  const tasks = listed(openTasks(), options, isAll);
  if (options.json && !options.clashes) return printJson({ tasks: tasks.map(taskJson) });
  if (options.json) {
    const report = await clashesOfTasks(tasks);
    const withClashes = tasks.map((task) => ({ ...taskJson(task), clashes: clashesIn(report, task.worktree) }));
    return printJson({ tasks: withClashes, unchecked: report.unchecked });
  }
  if (tasks.length === 0) return print('There are no tasks. Start one with: remora run "TASK" --check "COMMAND"');
  // The table does not wait for the comparison.
  printTasks(tasks, isAll);
  if (options.clashes) printClashes(tasks, await clashesOfTasks(tasks));
}

/** For the Neovim plugin: a line of JSON whenever the project's list changes, until standard input ends. */
export async function watch(options: CommonOptions): Promise<void> {
  const project = projectOf(options);
  const { repository } = projectIds(project);
  const store = openTasks();
  const clashes = new ClashWatch();
  process.stdin.resume();
  let last = { line: "", stages: "" };
  while (!process.stdin.readableEnded) {
    const { tasks: all, problems } = store.list();
    const tasks = all.filter((task) => task.repository === repository);
    const stages = tasks.map(({ id, status, iterations }) => [id, status, iterations]).join();
    if (stages !== last.stages) clashes.expire();
    const line = JSON.stringify({
      tasks: tasks.map((task) => ({
        ...taskJson(task),
        status_text: isStarting(task) ? "starting" : statusText(task),
        max_iterations: task.max_iterations,
        clashes: describeClashesIn(clashes.report, task.worktree),
      })),
      problems: [...problems, ...(tasks.length > 0 ? describeUnchecked(clashes.report) : [])],
    });
    if (line !== last.line) process.stdout.write(`${line}\n`);
    last = { line, stages };
    if (tasks.length > 0) clashes.poll(project.root);
    await sleep(WATCH_MS);
  }
  clashes.close();
}

/** A task that has just been made or answered is stored as `interrupted` until its process has taken it. */
function isStarting({ status, updated_at }: Task): boolean {
  return status === "interrupted" && Date.now() / 1000 - updated_at < STARTING_SECONDS;
}

export function listed(store: Tasks, options: CommonOptions, isAll: boolean): Task[] {
  const { tasks, problems } = store.list();
  for (const problem of problems) warn(problem);
  if (isAll) return tasks;
  const { repository } = projectIds(projectOf(options));
  return tasks.filter((task) => task.repository === repository);
}

function printTasks(tasks: Task[], isAll: boolean): void {
  const rows = tasks.map((task) => [
    task.id,
    ...(isAll ? [basename(task.root)] : []),
    statusText(task),
    `${task.iterations}/${task.max_iterations}`,
    dollars(task.cost_usd),
    firstLine(["pending", "blocked", "queued"].includes(task.status) ? (task.reason ?? "") : task.description, 60),
  ]);
  printTable([["ID", ...(isAll ? ["PROJECT"] : []), "STATUS", "ITERATIONS", "COST", "ABOUT"], ...rows]);
}

/** On standard error, so that the table stays one line for each task. */
function printClashes(tasks: Task[], report: ClashReport): void {
  for (const { id, worktree } of tasks) {
    const lines = describeClashesIn(report, worktree);
    if (lines.length > 0) warn(`\nClashes of ${id}:`);
    for (const line of lines.slice(0, MAX_CLASHES_SHOWN)) warn(`  ${oneLine(line)}`);
    if (lines.length > MAX_CLASHES_SHOWN)
      warn(`  and ${lines.length - MAX_CLASHES_SHOWN} more, which \`remora clashes\` lists`);
  }
  for (const line of describeUnchecked(report)) warn(oneLine(line));
}

/** One comparison for each repository. A repository that cannot be compared is named as unchecked. */
async function clashesOfTasks(tasks: Task[]): Promise<ClashReport> {
  const all: ClashReport = { clashes: [], unchecked: [] };
  const started = tasks.filter(({ worktree }) => existsSync(worktree));
  for (const root of new Map(started.map((task) => [task.repository, task.root])).values()) {
    try {
      const { clashes, unchecked } = await (await import("../check/clashes.ts")).clashesOf(root);
      all.clashes.push(...clashes);
      all.unchecked.push(...unchecked);
    } catch (error) {
      all.unchecked.push({ path: root, reason: errorMessage(error) });
    }
  }
  return all;
}
