import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, posix } from "node:path";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import type { Checkout } from "../files/checkout.ts";
import { hashOf } from "../files/source-file.ts";
import { randomId } from "../store/ids.ts";
import type { StagedFile, StagedTable } from "../store/staged-table.ts";

/** The hash of a file that is not there, and the draft of one that is to be removed. */
export const NO_FILE = "";

export interface Write {
  path: string;
  /** The hash of the bytes that it replaces. */
  hash: string;
  /** Without them, the file is removed. */
  bytes?: Buffer;
  /** For a new file. The umask applies. */
  mode?: number | undefined;
}

/**
 * Writes several files as one. Drafts go beside their targets, one transaction commits them, and then they are
 * renamed into place. After a crash, `recover` drops uncommitted drafts and moves committed ones.
 */
export class Staging {
  readonly #table: StagedTable;
  readonly #checkout: Checkout;
  #staged = new Map<string, StagedFile>();

  constructor(table: StagedTable, checkout: Checkout) {
    this.#table = table;
    this.#checkout = checkout;
  }

  /** Everything that can fail for want of space or permission fails here, before any file has changed. */
  prepare(writes: Write[]): void {
    const drafts = writes.map((write) => ({
      ...write,
      draft: write.bytes ? posix.join(posix.dirname(write.path), `${randomId(".remora-")}~`) : NO_FILE,
    }));
    this.#table.add(drafts);
    this.#staged = new Map(drafts.map((file) => [file.path, file]));
    for (const { path, draft, hash, bytes, mode } of drafts) {
      const target = this.#checkout.absolute(path);
      try {
        if (bytes && hash === NO_FILE) writeNewDraft(this.#checkout.absolute(draft), bytes, mode);
        else if (bytes) writeDraft(target, this.#checkout.absolute(draft), bytes);
        else if (hash !== NO_FILE) accessSync(dirname(target), constants.W_OK);
      } catch (error) {
        throw explain(error, path);
      }
    }
  }

  /** Whether something else has written a target since it was read, or has removed a draft. */
  isOvertaken(): boolean {
    return [...this.#staged.values()].some((file) => !this.#canPlace(file));
  }

  /** `record` stores why the files change, in the same transaction. */
  commit(record: () => void): void {
    this.#table.commit(record);
  }

  /** Moves a committed draft over its target, and says whether it did. One that has been overtaken is not moved. */
  place(path: string): boolean {
    const file = this.#staged.get(path);
    if (!file || !this.#canPlace(file)) return false;
    try {
      this.#move(file);
      return true;
    } catch (error) {
      throw explain(error, path);
    }
  }

  /** Removes the drafts that were not placed. */
  discard(): void {
    const files = [...this.#staged.values()];
    this.#staged.clear();
    for (const { draft } of files) if (draft !== NO_FILE) this.#remove(draft);
    if (files.length > 0) this.#table.clear();
  }

  /** Finishes what a crash cut short. Returns what the user should hear. */
  recover(): string[] {
    const rows = this.#table.all();
    const notices: string[] = [];
    for (const row of rows) {
      if (row.draft === NO_FILE) {
        if (row.committed && this.#canPlace(row)) this.#move(row);
        continue;
      }
      const draft = this.#checkout.absolute(row.draft);
      if (!existsSync(draft)) continue;
      if (!row.committed) this.#remove(row.draft);
      else if (this.#canPlace(row)) this.#move(row);
      else
        notices.push(
          `${row.path} changed before an accepted proposal reached it, and was left alone. The proposal's text is in ${row.draft}.`,
        );
    }
    if (rows.length > 0) this.#table.clear();
    return notices;
  }

  #canPlace({ path, draft, hash }: StagedFile): boolean {
    const target = this.#checkout.absolute(path);
    if (draft !== NO_FILE && !existsSync(this.#checkout.absolute(draft))) return false;
    return (existsSync(target) ? hashOf(readFileSync(target)) : NO_FILE) === hash;
  }

  #move({ path, draft }: StagedFile): void {
    if (draft === NO_FILE) this.#remove(path);
    else renameSync(this.#checkout.absolute(draft), this.#checkout.absolute(path));
  }

  /** The folders that this leaves empty go too, as they do in git. */
  #remove(path: string): void {
    if (!this.#checkout.has(path)) return;
    rmSync(this.#checkout.absolute(path), { force: true });
    try {
      for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder))
        rmdirSync(this.#checkout.absolute(folder));
    } catch {
      // It holds other files.
    }
  }
}

function writeNewDraft(draft: string, bytes: Buffer, mode = 0o666): void {
  mkdirSync(dirname(draft), { recursive: true });
  writeFileSync(draft, bytes, { flag: "wx", mode: mode & 0o777, flush: true });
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
