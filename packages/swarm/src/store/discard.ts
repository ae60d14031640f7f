import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "@remora/protocol";
import * as z from "zod";
import type { Database } from "./database.ts";
import { INDEX_MIGRATIONS } from "./migrations.ts";
import { openDatabase, tryLock } from "./open.ts";
import { keepOnlyWriting } from "./prune.ts";

/** A worktree's index starts with a copy of the main one's chats, so only later or further ones are its own. */
const HAS_WRITING = `SELECT EXISTS (SELECT 1 FROM chats WHERE time >= ?) OR (SELECT count(*) FROM chats) > ?
  OR EXISTS (SELECT 1 FROM proposals)
  OR EXISTS (SELECT 1 FROM activity WHERE question IS NOT NULL)
  OR EXISTS (SELECT 1 FROM events WHERE kind = 'message' AND body ->> '$.content.type' = 'message')`;

/** Ends the name of a file beside a linked worktree's index, which says how to tell that the worktree is gone. */
const RECORD = ".worktree";
const recordSchema = z.object({
  commonDir: z.string(),
  /** The file in git's directory that has the worktree's id, and that id. */
  idPath: z.string(),
  id: z.string(),
  /** When the index was made, in Unix seconds, and how many chat messages it started with. */
  since: z.number(),
  chats: z.number(),
});
type WorktreeRecord = z.infer<typeof recordSchema>;

export function removeDatabase(path: string): void {
  for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
}

/** Notes whose index this is. `madeAt` is undefined for one that was there before. */
export function recordWorktree(db: Database, place: { commonDir: string; idPath: string }, madeAt?: number): void {
  const earlier = readRecord(db.path);
  const start =
    madeAt === undefined
      ? { since: earlier?.since ?? 0, chats: earlier?.chats ?? 0 }
      : { since: madeAt, chats: db.value<number>("SELECT count(*) FROM chats") };
  try {
    const record = { ...place, id: readFileSync(place.idPath, "utf8"), ...start };
    writeFileSync(db.path + RECORD, JSON.stringify(record), { mode: 0o600 });
  } catch {
    // An index with no record is never taken for a removed worktree's.
  }
}

/**
 * Discards the indexes, beside this one, of the repository's worktrees that git has forgotten. One whose folder is only
 * missing, as on a disk that is not mounted, still has its id in git's directory.
 */
export function discardRemovedWorktrees(indexPath: string, commonDir: string): void {
  const folder = dirname(indexPath);
  for (const name of readdirSync(folder).filter((each) => each.endsWith(RECORD))) {
    const path = join(folder, name.slice(0, -RECORD.length));
    const record = readRecord(path);
    if (record?.commonDir === commonDir && isRemoved(record)) discardIndex(path, record.since, record.chats);
  }
}

/**
 * Removes the index of a worktree that was made at `since`, in Unix seconds, unless a host has it open. If it holds a
 * chat, a letter or a proposal, which could not be worked out again, only the rest goes.
 */
export function discardIndex(path: string, since: number, chats = Number.MAX_SAFE_INTEGER): void {
  const lock = `${path}.lock`;
  const unlock = existsSync(path) && tryLock(lock, { waitMs: 100 });
  if (!unlock) return;
  try {
    if (!slimIfWritten(path, since, chats)) removeDatabase(path);
    for (const file of [lock, path + RECORD]) rmSync(file, { force: true });
  } finally {
    unlock();
  }
}

function slimIfWritten(path: string, since: number, chats: number): boolean {
  const index = openDatabase(path, { migrations: INDEX_MIGRATIONS, notice: () => {} });
  try {
    const hasWriting = index.value(HAS_WRITING, Math.floor(since), chats) === 1;
    if (hasWriting) keepOnlyWriting(index);
    return hasWriting;
  } finally {
    index.close();
  }
}

/** A later worktree of the same name has another id. */
function isRemoved({ commonDir, idPath, id }: WorktreeRecord): boolean {
  try {
    return readFileSync(idPath, "utf8") !== id;
  } catch (error) {
    return errorCode(error) === "ENOENT" && existsSync(join(commonDir, "HEAD"));
  }
}

function readRecord(indexPath: string): WorktreeRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(indexPath + RECORD, "utf8")));
  } catch {
    return undefined;
  }
}
