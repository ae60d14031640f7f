import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage, RemoraError } from "@remora/protocol";
import * as z from "zod";
import { recordSchema, type TaskRecord } from "../task.ts";
import { namesIn, writeWhole } from "./files.ts";
import { lockHolder, takeLock } from "./lock.ts";

const LOCK_POLL_MS = 100;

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
    return namesIn(join(this.folder, "tasks")).filter((id) => this.has(id));
  }

  has(id: string): boolean {
    return existsSync(this.path(id, "task.json"));
  }

  /** Those that can be read. */
  ofRepository(repository: string): TaskRecord[] {
    return this.ids().flatMap((id) => {
      try {
        return [this.read(id)].filter((task) => task.repository === repository);
      } catch {
        return [];
      }
    });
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
    // Format 1 has no such status, and release 0.1.0 would take the record for a damaged one.
    const stored = task.status === "queued" ? { ...task, status: "interrupted", queued: true } : task;
    writeWhole(this.path(task.id, "task.json"), `${JSON.stringify(stored, null, 2)}\n`);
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
    if (!release) {
      const { status } = this.#parse(id);
      const state = status === "queued" ? "queued" : status === "done" ? "being merged" : "running";
      throw new RemoraError("task_running", `${id} is ${state}. Stop it with \`remora tasks cancel ${id}\`.`);
    }
    try {
      const task = this.#parse(id);
      return await work(task.status === "running" ? { ...task, status: "interrupted" } : task);
    } finally {
      release();
    }
  }

  /** Runs `work` under one of a repository's locks, once that is free. */
  async inTurn<T>(
    lock: "merge" | "queue",
    repository: string,
    { signal, onWait }: { signal: AbortSignal; onWait?: () => void },
    work: () => Promise<T>,
  ): Promise<T> {
    const folder = join(this.folder, "locks", createHash("sha256").update(repository).digest("hex").slice(0, 16), lock);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    let release = takeLock(folder);
    if (!release) onWait?.();
    for (; !release; release = takeLock(folder)) await sleep(LOCK_POLL_MS, undefined, { signal });
    try {
      return await work();
    } finally {
      release();
    }
  }

  #parse(id: string): TaskRecord {
    const path = this.path(id, "task.json");
    let data: unknown;
    try {
      data = JSON.parse(readFileSync(path, "utf8"));
      const { queued, ...task } = recordSchema.parse(data);
      return queued === true && task.status === "interrupted" ? { ...task, status: "queued" } : task;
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
