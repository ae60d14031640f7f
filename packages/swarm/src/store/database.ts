import { writeFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { RemoraError } from "@remora/protocol";
import type Sqlite from "better-sqlite3";
import { assetPath } from "../assets.ts";
import { damageMark, explain, isDamage } from "./failures.ts";

/** Long enough to write each page of an index once for many files, and short enough to commit in about 10 ms. */
const BULK_MS = 200;
const QUIET_MS = 500;
/** SQLite's own default, and the most that bulk work may leave in the log. A checkpoint waits for the disk. */
const CHECKPOINT_PAGES = { usual: 1000, bulk: 50_000 };

export interface DatabaseHooks {
  /** Called when damage shows only once the database is in use. */
  onDamage?(): void;
  /** Runs before a durable transaction is committed, and throws to roll it back. */
  beforeStoring?(): void;
}

/**
 * A SQLite file in WAL mode, with cached statements and errors that a user can act on.
 * Write a bound limit as `LIMIT +?`: with a bare parameter there, SQLite compiles the statement again at each call.
 */
export class Database {
  readonly path: string;
  /** Rises with each rollback, after which what was read in that transaction may be untrue. */
  rollbacks = 0;
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #hooks: DatabaseHooks;
  #isWriting = false;
  /** When the bulk work that is not committed yet began. */
  #bulkSince: number | undefined;
  /** Set from the start of long bulk work until its log has been moved into the database. */
  #checkpoint: NodeJS.Timeout | undefined;
  #checkpointing: Promise<void> | undefined;

  constructor(sqlite: Sqlite.Database, hooks: DatabaseHooks = {}) {
    this.path = sqlite.name;
    this.#sqlite = sqlite;
    this.#hooks = hooks;
  }

  all<Row>(sql: string, ...params: unknown[]): Row[] {
    return this.#guard(() => this.#prepare<Row>(sql).all(...params));
  }

  get<Row>(sql: string, ...params: unknown[]): Row | undefined {
    return this.#guard(() => this.#prepare<Row>(sql).get(...params));
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...params: unknown[]): Value[] {
    return this.#guard(() =>
      this.#prepare<Value>(sql)
        .pluck()
        .all(...params),
    );
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...params: unknown[]): Value | undefined {
    return this.#guard(() =>
      this.#prepare<Value>(sql)
        .pluck()
        .get(...params),
    );
  }

  run(sql: string, ...params: unknown[]): Sqlite.RunResult {
    if (!this.#isWriting) this.commitBulk();
    return this.#guard(() => this.#prepare(sql).run(...params));
  }

  /** Takes the database's lock once for all that `work` reads. By itself, each statement takes it and gives it back. */
  reading<T>(work: () => T): T {
    if (this.#sqlite.inTransaction) return work();
    this.#guard(() => this.#prepare("BEGIN").run());
    try {
      return work();
    } finally {
      this.#guard(() => this.#sqlite.inTransaction && this.#prepare("COMMIT").run());
    }
  }

  /** Inside another, it is part of that one. */
  transaction<T>(work: () => T): T {
    if (this.#isWriting) return work();
    this.commitBulk();
    const result = this.#write(work);
    this.#commit();
    return result;
  }

  /** A transaction that outlives a power cut: for what people wrote, which cannot be worked out again. */
  durably<T>(work: () => T): T {
    if (this.#isWriting) return work();
    this.commitBulk();
    this.pragma("synchronous = FULL");
    try {
      return this.transaction(() => {
        const result = work();
        this.#hooks.beforeStoring?.();
        return result;
      });
    } finally {
      this.pragma("synchronous = NORMAL");
    }
  }

  /**
   * For indexing: work that shares its commit with the bulk work around it, and may be rolled back with it.
   * Any other write commits it first.
   */
  bulk<T>(work: () => T): T {
    const result = this.#write(work);
    this.#bulkSince ??= performance.now();
    if (performance.now() - this.#bulkSince < BULK_MS) return result;
    if (!this.#checkpoint) this.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES.bulk}`);
    this.commitBulk();
    this.#checkpoint = this.#checkpoint?.refresh() ?? setTimeout(() => this.#afterBulk(), QUIET_MS).unref();
    return result;
  }

  /** Lets other connections see the bulk work so far. */
  commitBulk(): void {
    if (this.#bulkSince !== undefined) this.#commit();
  }

  pragma(source: string): void {
    this.#guard(() => this.#sqlite.pragma(source));
  }

  /** Resolves once no other thread has the file open. Await it before the process ends, which a busy thread would abort. */
  async settled(): Promise<void> {
    clearTimeout(this.#checkpoint);
    await this.#checkpointing;
  }

  close(): void {
    clearTimeout(this.#checkpoint);
    this.#sqlite.close();
  }

  #write<T>(work: () => T): T {
    return this.#guard(() => {
      if (!this.#sqlite.inTransaction) this.#prepare("BEGIN IMMEDIATE").run();
      this.#isWriting = true;
      try {
        return work();
      } catch (error) {
        this.#rollBack();
        throw error;
      } finally {
        this.#isWriting = false;
      }
    });
  }

  #commit(): void {
    try {
      this.#guard(() => this.#sqlite.inTransaction && this.#prepare("COMMIT").run());
      this.#bulkSince = undefined;
    } catch (error) {
      this.#rollBack();
      throw error;
    }
  }

  #rollBack(): void {
    this.rollbacks++;
    this.#bulkSince = undefined;
    if (this.#sqlite.inTransaction) this.#prepare("ROLLBACK").run();
  }

  #afterBulk(): void {
    if (this.#bulkSince !== undefined || this.#checkpointing) return void this.#checkpoint?.refresh();
    // After a failure the log holds everything still, and the next write reports a disk that is full.
    const worker = new Worker(assetPath("checkpoint-worker.js"), { workerData: this.path, execArgv: [] }).on(
      "error",
      () => {},
    );
    this.#checkpointing = new Promise((resolve) => worker.on("exit", resolve))
      .then(() => {
        clearTimeout(this.#checkpoint);
        this.#checkpoint = this.#checkpointing = undefined;
        if (!this.#sqlite.open) return;
        this.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES.usual}`);
        this.pragma("shrink_memory");
      })
      .catch(() => {});
  }

  #prepare<Row>(sql: string): Sqlite.Statement<unknown[], Row> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    // The row's type is the caller's claim about its own SQL.
    return statement as Sqlite.Statement<unknown[], Row>;
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!this.#sqlite.open) throw new RemoraError("closed", "The swarm has been closed.");
      if (!isDamage(error)) throw explain(error, this.path);
      writeFileSync(damageMark(this.path), "");
      this.#hooks.onDamage?.();
      throw new RemoraError(
        "database_damaged",
        `${this.path} is damaged. The next start sets it aside and makes a new one.`,
      );
    }
  }
}
