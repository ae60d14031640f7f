import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { errorCode, RemoraError } from "@remora/protocol";
import type Sqlite from "better-sqlite3";
import { connect } from "./connect.ts";
import { Database, type DatabaseHooks } from "./database.ts";
import { damageMark, explain, isDamage, salvageList } from "./failures.ts";

const BUSY_MS = 5000;

export interface OpenOptions extends DatabaseHooks {
  migrations: readonly string[];
  notice(message: string): void;
}

/** Opens or creates a database. A damaged one is set aside, and one from a newer Remora is refused untouched. */
export function openDatabase(path: string, { migrations, notice, ...hooks }: OpenOptions): Database {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (!existsSync(damageMark(path))) {
      refuseNewer(path, migrations.length);
      return openMigrated(path, migrations, hooks);
    }
  } catch (error) {
    if (!isDamage(error)) throw explain(error, path);
  }
  const aside = `${path}.damaged-${Date.now()}`;
  appendFileSync(salvageList(path), `${basename(aside)}\n`);
  moveDatabase(path, aside);
  rmSync(damageMark(path), { force: true });
  notice(`${path} was damaged, so a new one was started. The old one is kept as ${aside}.`);
  return openMigrated(path, migrations, hooks);
}

/** Makes the closed database `from` the one at `path`. If there is one already, `from` is left for the salvage. */
export function inheritDatabase(from: string, path: string): void {
  if (!existsSync(from)) return;
  const to = existsSync(path) ? `${path}.before-git-${Date.now()}` : path;
  if (to !== path) appendFileSync(salvageList(path), `${basename(to)}\n`);
  moveDatabase(from, to);
}

function moveDatabase(from: string, to: string): void {
  for (const suffix of ["-wal", "-shm", ""]) if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix);
}

/** Opens or creates a database, with no check of what is there. */
export function openMigrated(path: string, migrations: readonly string[], hooks?: DatabaseHooks): Database {
  // SQLite gives its side files the mode of this one.
  closeSync(openSync(path, "a", 0o600));
  const sqlite = connect(path, { timeout: BUSY_MS });
  const migrate = sqlite.transaction(() => {
    for (const migration of migrations.slice(versionOf(sqlite))) sqlite.exec(migration);
    sqlite.pragma(`user_version = ${migrations.length}`);
  });
  try {
    sqlite.pragma("journal_mode = WAL");
    sqlite.pragma("synchronous = NORMAL");
    // A plain fsync on macOS leaves the data in the drive's cache. Other systems ignore this.
    sqlite.pragma("fullfsync = ON");
    sqlite.pragma("cache_size = -8000");
    // A statement that writes many rows keeps a journal of its own, which would otherwise spill into a file.
    sqlite.pragma("temp_store = MEMORY");
    sqlite.pragma("journal_size_limit = 8388608");
    if (versionOf(sqlite) < migrations.length) migrate.immediate();
  } catch (error) {
    sqlite.close();
    throw error;
  }
  return new Database(sqlite, hooks);
}

/** Another connection to a database that is open, for a worker thread. */
export function openForReading(path: string): Database {
  return new Database(connect(path, { readonly: true, timeout: BUSY_MS }));
}

/** Whether a host has found this database damaged, or SQLite does so now. It is only read. */
export function isDamaged(path: string): boolean {
  if (existsSync(damageMark(path))) return true;
  const reader = connect(path, { readonly: true, timeout: BUSY_MS });
  try {
    return reader.pragma("quick_check(1)", { simple: true }) !== "ok";
  } catch (error) {
    if (isDamage(error)) return true;
    throw explain(error, path);
  } finally {
    reader.close();
  }
}

/** Holds the system's lock on a file until the result is called or the process ends. Undefined if another has it. */
export function tryLock(path: string, { waitMs = 2000 } = {}): (() => void) | undefined {
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // A process that is closing its swarm needs a moment to let go.
    lock = connect(path, { timeout: waitMs });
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
  const source = connect(from, { readonly: true });
  try {
    closeSync(openSync(to, "w", 0o600));
    source.prepare("VACUUM INTO ?").run(to);
  } finally {
    source.close();
  }
}

function refuseNewer(path: string, known: number): void {
  if (!existsSync(path)) return;
  const reader = connect(path, { readonly: true });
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
