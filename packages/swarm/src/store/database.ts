import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import Sqlite from "better-sqlite3";

/** A SQLite file in WAL mode, with cached statements and errors that a user can act on. */
export class Database {
  readonly path: string;
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #inTransaction: Sqlite.Transaction<(work: () => void) => void>;
  readonly #onDamage: (() => void) | undefined;

  constructor(path: string, migrations: readonly string[], onDamage?: () => void) {
    this.path = path;
    this.#onDamage = onDamage;
    // SQLite gives its side files the mode of this one.
    closeSync(openSync(path, "a", 0o600));
    this.#sqlite = new Sqlite(path, { timeout: 5000 });
    this.#inTransaction = this.#sqlite.transaction((work: () => void) => work());
    try {
      this.#sqlite.pragma("journal_mode = WAL");
      this.#sqlite.pragma("synchronous = NORMAL");
      this.#sqlite.pragma("journal_size_limit = 8388608");
      if (versionOf(this.#sqlite) < migrations.length) this.#inTransaction.immediate(() => this.#migrate(migrations));
    } catch (error) {
      this.#sqlite.close();
      throw error;
    }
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
    return this.#guard(() => this.#prepare(sql).run(...params));
  }

  transaction<T>(work: () => T): T {
    if (this.#sqlite.inTransaction) return work();
    let result!: T;
    this.#guard(() =>
      this.#inTransaction.immediate(() => {
        result = work();
      }),
    );
    return result;
  }

  /** A transaction that outlives a power cut: for what people wrote, which cannot be worked out again. */
  durably<T>(work: () => T): T {
    if (this.#sqlite.inTransaction) return work();
    this.#sqlite.pragma("synchronous = FULL");
    try {
      return this.transaction(work);
    } finally {
      this.#sqlite.pragma("synchronous = NORMAL");
    }
  }

  pragma(source: string): void {
    this.#guard(() => this.#sqlite.pragma(source));
  }

  close(): void {
    this.#sqlite.close();
  }

  #migrate(migrations: readonly string[]): void {
    for (const migration of migrations.slice(versionOf(this.#sqlite))) this.#sqlite.exec(migration);
    this.#sqlite.pragma(`user_version = ${migrations.length}`);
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
      this.#onDamage?.();
      throw new RemoraError(
        "database_damaged",
        `${this.path} is damaged. The next start sets it aside and makes a new one.`,
      );
    }
  }
}

export interface OpenOptions {
  migrations: readonly string[];
  notice(message: string): void;
  /** Called when damage shows only once the database is in use. */
  onDamage?: () => void;
}

/** Opens or creates a database. A damaged one is set aside, and one from a newer Remora is refused untouched. */
export function openDatabase(path: string, { migrations, notice, onDamage }: OpenOptions): Database {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (!existsSync(damageMark(path))) {
      refuseNewer(path, migrations.length);
      return new Database(path, migrations, onDamage);
    }
  } catch (error) {
    if (!isDamage(error)) throw explain(error, path);
  }
  const aside = `${path}.damaged-${Date.now()}`;
  for (const suffix of ["-wal", "-shm", ""]) if (existsSync(path + suffix)) renameSync(path + suffix, aside + suffix);
  rmSync(damageMark(path), { force: true });
  notice(
    `${path} was damaged, so a new one was started. The old one is kept as ${aside}; \`sqlite3 FILE .recover\` may read it.`,
  );
  return new Database(path, migrations, onDamage);
}

/** Holds the system's lock on a file until the result is called or the process ends. Undefined if another has it. */
export function tryLock(path: string): (() => void) | undefined {
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // A process that is closing its swarm needs a moment to let go.
    lock = new Sqlite(path, { timeout: 2000 });
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    return () => lock?.close();
  } catch (error) {
    lock?.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    throw explain(error, path);
  }
}

/** Writes a consistent copy of a database that may be in use. */
export function copyDatabase(from: string, to: string): void {
  const source = new Sqlite(from, { readonly: true });
  try {
    closeSync(openSync(to, "w", 0o600));
    source.prepare("VACUUM INTO ?").run(to);
  } finally {
    source.close();
  }
}

function refuseNewer(path: string, known: number): void {
  if (!existsSync(path)) return;
  const reader = new Sqlite(path, { readonly: true });
  try {
    const version = versionOf(reader);
    if (version <= known) return;
    throw new RemoraError(
      "database_newer",
      `${path} was written by a newer Remora (format ${version}; this one reads up to ${known}). Upgrade Remora. The file was not changed.`,
    );
  } catch (error) {
    // A first start was killed halfway, and only a writer can roll that back.
    if (errorCode(error) !== "SQLITE_READONLY_ROLLBACK") throw error;
  } finally {
    reader.close();
  }
}

function versionOf(sqlite: Sqlite.Database): number {
  return Number(sqlite.pragma("user_version", { simple: true }));
}

function damageMark(path: string): string {
  return `${path}.is-damaged`;
}

function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? "");
}

function explain(error: unknown, path: string): unknown {
  const code = errorCode(error) ?? "";
  if (code === "ERR_DLOPEN_FAILED") {
    const advice = "Install Remora again under this Node, or in a checkout run `npm start`.";
    return new RemoraError("other_node", `Remora's SQLite was built for another Node than ${process.version}. ${advice}`);
  }
  if (code === "SQLITE_FULL" || code === "ENOSPC") {
    return new RemoraError("disk_full", `The disk that holds ${path} is full. Free some space and try again.`);
  }
  if (!/^(SQLITE_(IOERR|READONLY|CANTOPEN|BUSY)|EACCES|EROFS|ENOTDIR|EEXIST)/.test(code)) return error;
  return new RemoraError(
    "storage_failed",
    `Cannot use ${path}: ${errorMessage(error)}. Check its disk's space and permissions, or set swarm.workspace_path.`,
  );
}
