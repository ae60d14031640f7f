import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { posix } from "node:path";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import type { Context } from "../context.ts";
import { hashOf } from "../files/source-file.ts";
import { randomId } from "../store/ids.ts";

export interface Write {
  path: string;
  /** The hash of the bytes that it replaces. */
  hash: string;
  bytes: Buffer;
}

interface StagedRow {
  path: string;
  draft: string;
  hash: string;
  committed: number;
}

/**
 * Writes several files as one. Drafts go beside their targets, one transaction commits them, and then they are
 * renamed into place. After a crash, `finish` drops uncommitted drafts and moves committed ones.
 */
export class Staging {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Everything that can fail for want of space or permission fails here, before any file has changed. */
  prepare(writes: Write[]): void {
    const { store, checkout } = this.#context;
    const drafts = writes.map((write) => ({
      ...write,
      draft: posix.join(posix.dirname(write.path), `${randomId(".remora-")}~`),
    }));
    store.db.transaction(() => {
      for (const { path, draft, hash } of drafts)
        store.db.run("INSERT OR REPLACE INTO staged VALUES (?, ?, ?, 0)", path, draft, hash);
    });
    for (const { path, draft, bytes } of drafts) {
      try {
        writeDraft(checkout.absolute(path), checkout.absolute(draft), bytes);
      } catch (error) {
        throw explain(error, path);
      }
    }
  }

  /** A file that something else has written since it was read. */
  overtaken(): string | undefined {
    return this.#rows().find((row) => !this.#isUntouched(row))?.path;
  }

  /** Call it in the transaction that records why the files change. */
  commit(): void {
    this.#context.store.db.run("UPDATE staged SET committed = 1");
  }

  finish(): void {
    const { store, checkout, notice } = this.#context;
    const rows = this.#rows();
    for (const row of rows) {
      const draft = checkout.absolute(row.draft);
      if (!existsSync(draft)) continue;
      if (!row.committed) rmSync(draft);
      else if (this.#isUntouched(row)) renameSync(draft, checkout.absolute(row.path));
      else
        notice(
          `${row.path} changed before an accepted proposal reached it, and was left alone. The proposal's text is in ${row.draft}.`,
        );
    }
    if (rows.length > 0) store.db.run("DELETE FROM staged");
  }

  #rows(): StagedRow[] {
    return this.#context.store.db.all("SELECT * FROM staged");
  }

  #isUntouched({ path, hash }: StagedRow): boolean {
    const absolute = this.#context.checkout.absolute(path);
    return existsSync(absolute) && hashOf(readFileSync(absolute)) === hash;
  }
}

function writeDraft(target: string, draft: string, bytes: Buffer): void {
  const { mode, uid, gid } = statSync(target);
  // A rename would get round the file's own mode, and so would root.
  if ((mode & 0o222) === 0) throw Object.assign(new Error("read-only"), { code: "EACCES" });
  accessSync(target, constants.W_OK);
  writeFileSync(draft, bytes, { flag: "wx", mode: 0o600, flush: true });
  try {
    chownSync(draft, uid, gid);
  } catch {
    // Only root can give a file away, and anyone else's editor would have made it their own too.
  }
  chmodSync(draft, mode & 0o7777);
}

function explain(error: unknown, path: string): RemoraError {
  const code = errorCode(error) ?? "";
  const outcome = "No file was changed.";
  if (["ENOSPC", "EDQUOT"].includes(code)) {
    return new RemoraError(
      "disk_full",
      `The disk that holds ${path} is full. ${outcome} Free some space and try again.`,
    );
  }
  if (["EACCES", "EPERM", "EROFS"].includes(code)) {
    return new RemoraError(
      "read_only",
      `${path} or its folder is read-only. ${outcome} Make it writable and try again.`,
    );
  }
  return new RemoraError("write_failed", `Cannot write ${path}: ${errorMessage(error)}. ${outcome}`);
}
