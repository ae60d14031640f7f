import { existsSync, rmSync } from "node:fs";
import { openForReading, tryLock } from "./open.ts";

/** A worktree's index starts with a copy of the main one's chats, so only later ones are its own. */
const HAS_WRITING = `SELECT EXISTS (SELECT 1 FROM chats WHERE time >= ?)
  OR EXISTS (SELECT 1 FROM proposals)
  OR EXISTS (SELECT 1 FROM activity WHERE question IS NOT NULL)
  OR EXISTS (SELECT 1 FROM events WHERE kind = 'message' AND body ->> '$.content.type' = 'message')`;

export function removeDatabase(path: string): void {
  for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
}

/**
 * Removes the index of a worktree that was made at `since`, in Unix seconds. It stays if a host has it open, or if
 * it holds a chat, a letter or a proposal, which could not be worked out again.
 */
export function discardIndex(path: string, since: number): void {
  const lock = `${path}.lock`;
  const unlock = existsSync(path) && tryLock(lock);
  if (!unlock) return;
  try {
    if (hasWriting(path, since)) return;
    removeDatabase(path);
    rmSync(lock, { force: true });
  } finally {
    unlock();
  }
}

function hasWriting(path: string, since: number): boolean {
  const index = openForReading(path);
  try {
    return index.value(HAS_WRITING, Math.floor(since)) === 1;
  } finally {
    index.close();
  }
}
