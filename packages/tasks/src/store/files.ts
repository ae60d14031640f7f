import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { errorCode } from "@remora/protocol";

/** A reader sees the old content or the new, even after a crash. */
export function writeWhole(path: string, content: string): void {
  const draft = `${path}.${process.pid}.draft`;
  writeFileSync(draft, content, { mode: 0o600, flush: true });
  renameSync(draft, path);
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
