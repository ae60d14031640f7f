import { lstatSync, mkdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import writeAtomically from "write-file-atomic";

/** Replaces a user's file whole or not at all. Its symlinks, owner and mode stay, and a new file is private. */
export function replaceFile(path: string, content: string | Buffer, mode?: number): void {
  const target = followLinks(path);
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  writeAtomically.sync(target, content, { mode: mode ?? statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600 });
}

/** Unlike `realpath`, it also follows a link to a file that does not exist yet. */
export function followLinks(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}
