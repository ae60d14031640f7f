import { readdirSync } from "node:fs";
import { errorCode } from "@remora/protocol";
import writeAtomically from "write-file-atomic";

/** A reader sees the old content or the new, even after a crash. */
export function writeWhole(path: string, content: string): void {
  writeAtomically.sync(path, content, { mode: 0o600 });
}

/** A missing folder is an empty one. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return [];
    throw error;
  }
}
