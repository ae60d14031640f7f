import { errorCode, errorMessage, RemoraError } from "@remora/protocol";

/** The file that tells the next start to set a database aside. */
export function damageMark(path: string): string {
  return `${path}.is-damaged`;
}

/** The file that names, a line each, the set-aside copies of a database that have yet to be salvaged. */
export function salvageList(path: string): string {
  return `${path}.to-salvage`;
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? "");
}

/** Gives a failure of SQLite or of the disk as one that a user can act on, and any other as it is. */
export function explain(error: unknown, path: string): unknown {
  const code = errorCode(error) ?? "";
  if (code === "SQLITE_FULL" || code === "ENOSPC") {
    return new RemoraError("disk_full", `The disk that holds ${path} is full. Free some space and try again.`);
  }
  if (!/^(SQLITE_(IOERR|READONLY|CANTOPEN|BUSY)|EACCES|EROFS|ENOTDIR|EEXIST)/.test(code)) return error;
  return new RemoraError(
    "storage_failed",
    `Cannot use ${path}: ${errorMessage(error)}. Check its disk's space and permissions, or set swarm.workspace_path.`,
  );
}
