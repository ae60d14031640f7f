import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { errorMessage, RemoraError } from "@remora/protocol";
import * as z from "zod";
import { recordSchema, type TaskRecord } from "../task.ts";
import { namesIn, writeWhole } from "./files.ts";
import { lockHolder, takeLock } from "./lock.ts";

/** Tasks as plain files: a folder each, with `task.json`, a log, its sessions and its lock. */
export class TaskStore {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = resolve(folder);
  }

  path(id: string, ...parts: string[]): string {
    return join(this.folder, "tasks", id, ...parts);
  }

  ids(): string[] {
    return namesIn(join(this.folder, "tasks")).filter((id) => existsSync(this.path(id, "task.json")));
  }

  /** A whole id, or a beginning or an end that only one task has. */
  findId(part: string): string {
    const ids = this.ids();
    if (ids.includes(part)) return part;
    const [only, ...others] = ids.filter((id) => part !== "" && (id.startsWith(part) || id.endsWith(part)));
    if (!only) throw new RemoraError("no_such_task", `There is no task "${part}". \`remora tasks --all\` lists them.`);
    if (others.length === 0) return only;
    throw new RemoraError("ambiguous_task", `"${part}" could mean any of: ${[only, ...others].join(", ")}.`);
  }

  read(id: string): TaskRecord {
    // Asked first, since a run stores its ending before it lets go of the lock.
    const wasHeld = this.holder(id) !== undefined;
    const task = this.#parse(id);
    const isAbandoned = task.status === "running" && !wasHeld && this.holder(id) === undefined;
    return isAbandoned ? { ...task, status: "interrupted" } : task;
  }

  write(task: TaskRecord): void {
    mkdirSync(this.path(task.id), { recursive: true, mode: 0o700 });
    task.updated_at = Date.now() / 1000;
    writeWhole(this.path(task.id, "task.json"), `${JSON.stringify(task, null, 2)}\n`);
  }

  remove(id: string): void {
    rmSync(this.path(id, "task.json"));
    rmSync(this.path(id), { recursive: true, force: true });
  }

  holder(id: string): number | undefined {
    return lockHolder(this.path(id));
  }

  /** Only the holder of a task's lock may change it or its worktree. */
  async locked<T>(id: string, work: (task: TaskRecord) => Promise<T>): Promise<T> {
    const release = takeLock(this.path(id));
    if (!release)
      throw new RemoraError("task_running", `${id} is running. Stop it with \`remora tasks cancel ${id}\`.`);
    try {
      const task = this.#parse(id);
      return await work(task.status === "running" ? { ...task, status: "interrupted" } : task);
    } finally {
      release();
    }
  }

  #parse(id: string): TaskRecord {
    const path = this.path(id, "task.json");
    let data: unknown;
    try {
      data = JSON.parse(readFileSync(path, "utf8"));
      return recordSchema.parse(data);
    } catch (cause) {
      if (z.object({ format: z.number().gt(1) }).safeParse(data).success) {
        throw new RemoraError("task_too_new", `${path} was written by a newer Remora. Upgrade to use it.`);
      }
      const problem = cause instanceof z.ZodError ? z.prettifyError(cause).replace(/\s+/g, " ") : errorMessage(cause);
      const advice = `Its work is still on the branch remora/${id} and in its worktree. To drop the record, delete ${this.path(id)}.`;
      throw new RemoraError("task_damaged", `${path} is damaged (${problem}). ${advice}`, { cause });
    }
  }
}
