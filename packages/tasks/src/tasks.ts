import { existsSync } from "node:fs";
import { errorMessage, RemoraError, type TasksConfig } from "@remora/protocol";
import { createTask, type NewTask } from "./create.ts";
import { driverNames, driverOf } from "./drivers/index.ts";
import { removeWork } from "./git/clean.ts";
import { diffTask, forkPoint } from "./git/diff.ts";
import { Git, withoutGitLocation } from "./git/git.ts";
import { type MergeOptions, mergeTask } from "./merge/merge.ts";
import { staleSubmodules } from "./merge/stale-submodules.ts";
import { handOver } from "./queue/hand-over.ts";
import { parentsFirst } from "./queue/plan.ts";
import { dueTasks, withCurrentReason } from "./queue/queue.ts";
import { type Revision, reviseTask } from "./revise.ts";
import { cancelTask } from "./run/cancel.ts";
import type { RunOptions } from "./run/context.ts";
import { runTask } from "./run/run.ts";
import { Discoveries, type Discovery } from "./store/discoveries.ts";
import { type LogEntry, readLog } from "./store/log.ts";
import { TaskStore } from "./store/store.ts";
import type { Task, TaskRecord } from "./task.ts";

/** The tasks stored in one folder, which many processes may use at once. An id may be cut to a unique start or end. */
export class Tasks {
  readonly #store: TaskStore;
  readonly #env: NodeJS.ProcessEnv;

  /** `env` is the whole environment of git, the agent and the checks. */
  constructor(folder: string, env: NodeJS.ProcessEnv = process.env) {
    this.#store = new TaskStore(folder);
    this.#env = withoutGitLocation(env);
  }

  /** @internal The names that `driver` can be. */
  static drivers(config: TasksConfig): string[] {
    return driverNames(config);
  }

  /** @internal Where in a project that agent looks for settings. It throws `no_such_driver`. */
  static projectSettings(driver: string, config: TasksConfig): string[] {
    return driverOf(driver, config).projectSettings;
  }

  create(request: NewTask): Promise<Task> {
    return createTask(this.#store, this.#env, request);
  }

  /**
   * Runs a task until it ends. How it ends, even as `failed`, is in the result. It throws only when it cannot start:
   * `task_running`, `needs_answer`, `task_done` or `invalid_config`. It waits for its parents and for a free place,
   * but returns as `queued` if a parent has stopped.
   */
  run(id: string, options: RunOptions = {}): Promise<Task> {
    return this.#locked(id, async (task) => {
      const ready =
        task.status === "interrupted" || task.status === "queued" ? task : reviseTask(this.#store, task, {});
      return runTask(this.#store, ready, this.#env, options);
    });
  }

  /** Gives a stopped task an answer, an instruction or new settings, for its next run. */
  revise(id: string, revision: Revision): Promise<Task> {
    return this.#locked(id, async (task) => reviseTask(this.#store, task, revision));
  }

  /** Stops a task, in whichever process it runs, and waits until it has. Its work stays. */
  async cancel(id: string): Promise<Task> {
    return cancelTask(this.#store, this.#store.findId(id));
  }

  get(id: string): Task {
    return withCurrentReason(this.#store, this.#store.read(this.#store.findId(id)));
  }

  /** Oldest first. A task that cannot be read is named in `problems`. */
  list(): { tasks: Task[]; problems: string[] } {
    const tasks: Task[] = [];
    const problems: string[] = [];
    for (const id of this.#store.ids()) {
      try {
        tasks.push(withCurrentReason(this.#store, this.#store.read(id)));
      } catch (error) {
        problems.push(errorMessage(error));
      }
    }
    return { tasks: tasks.sort((a, b) => a.created_at - b.created_at), problems };
  }

  /** With `follow`, it goes on for as long as the task runs. */
  log(id: string, { follow = false } = {}): AsyncIterable<LogEntry> {
    return readLog(this.#store, this.#store.findId(id), follow);
  }

  /** A patch of all its work, committed or not. It is bytes, since files have many encodings. */
  async diff(id: string, { stat = false } = {}): Promise<Buffer> {
    return diffTask(this.#store, this.#store.read(this.#store.findId(id)), this.#env, stat);
  }

  /** Merges a done task, by default into the branch that it started from, and returns that branch's name. */
  merge(id: string, options: MergeOptions = {}): Promise<string> {
    return this.#locked(id, (task) => mergeTask(this.#store, task, this.#env, options));
  }

  /** @internal The commit that its diff starts from. */
  forkPoint(id: string): Promise<string> {
    const task = this.#store.read(this.#store.findId(id));
    return forkPoint(new Git(existsSync(task.worktree) ? task.worktree : task.root, this.#env), task);
  }

  /** @internal After its merge into `branch`: a warning for each submodule that is still checked out as it was. */
  staleSubmodules(task: Task, branch: string): Promise<string[]> {
    return staleSubmodules(task, branch, this.#env);
  }

  /** @internal These tasks, each once, with parents before their dependents. */
  inMergeOrder(ids: string[]): Task[] {
    return parentsFirst(ids.map((id) => this.get(id)));
  }

  /** @internal The queued tasks whose parents are done, and that no process is waiting to run. */
  due(repository: string): Task[] {
    return dueTasks(this.#store, repository);
  }

  /** Removes a task with its worktree and branch. Without `force` it throws `unsaved_work` rather than lose any. */
  clean(id: string, { force = false } = {}): Promise<void> {
    return this.#locked(id, async (task) => {
      await handOver(this.#store, task, this.#env, force);
      await removeWork(this.#store, task, this.#env, force);
      this.#store.remove(task.id);
    });
  }

  /** @internal Ties a task whose checkout has moved, or is gone, to another checkout of its repository. */
  relocate(id: string, root: string): Promise<Task> {
    return this.#locked(id, async (task) => {
      const git = new Git(root, this.#env);
      if (!(await git.commitOf(task.base_commit)))
        throw new RemoraError("wrong_repository", `${task.id} is not a task of ${root}.`);
      if (existsSync(task.worktree)) await git.run(["worktree", "repair", task.worktree]);
      this.#store.write({ ...task, root });
      return { ...task, root };
    });
  }

  /** What the tasks with this `repository` have found out, oldest first. */
  discoveries(repository: string): Discovery[] {
    return new Discoveries(this.#store.folder, repository).list();
  }

  forgetDiscovery(repository: string, id: string): void {
    new Discoveries(this.#store.folder, repository).forget(id);
  }

  async #locked<T>(id: string, work: (task: TaskRecord) => Promise<T>): Promise<T> {
    return this.#store.locked(this.#store.findId(id), work);
  }
}
