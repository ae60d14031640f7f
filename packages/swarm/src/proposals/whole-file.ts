// Changes that make or remove a file. They merge with nothing: the file is as the change knew it, or there is a conflict.
import { lstatSync, statSync } from "node:fs";
import { RemoraError } from "@remora/protocol";
import { isSameText, reversed } from "../analysis/merge/merge-edit.ts";
import { ancestors } from "../analysis/model/paths.ts";
import type { Checkout } from "../files/checkout.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { FileChange } from "../store/proposal-table.ts";
import { NO_FILE, type Write } from "./staging.ts";

/** The change as it will be made, and its write. If the file has come or gone already, it changes nothing. */
export function planWholeFile(
  checkout: Checkout,
  change: FileChange,
  whole: NonNullable<FileChange["whole"]>,
): FileChange & { write: Write } {
  const { path } = change;
  const refuse = (why: string) => fileConflict(path, whole, why);
  const file = readSourceFile(checkout.root, path);
  const blocked = ancestors(path).find(
    (folder) => folder !== path && checkout.has(folder) && !statSync(checkout.absolute(folder)).isDirectory(),
  );
  if (blocked) throw refuse(`${blocked} is not a folder`);
  const stats = lstatSync(checkout.absolute(path), { throwIfNoEntry: false });
  if (file.state === "skipped") throw refuse(file.reason);
  if (file.state === "missing") {
    if (stats || checkout.canonicalIfInside(path) !== path) throw refuse("a link or a folder is in its place");
    if (whole.is === "removed") return { ...change, base: "", whole: undefined, write: { path, hash: NO_FILE } };
    const bytes = whole.bytes === undefined ? Buffer.from(change.content) : Buffer.from(whole.bytes, "base64");
    return { ...change, write: { path, hash: NO_FILE, bytes, mode: whole.mode } };
  }
  const { text, hash, bytes } = file;
  if (whole.is === "created") {
    if (!isSameText(text, change.content)) throw refuse("there is another file of that name");
    return { ...change, base: text, whole: undefined, write: { path, hash, bytes } };
  }
  if (!isSameText(text, change.base)) throw refuse("it has changed since");
  return { ...change, whole: { ...whole, bytes: bytes.toString("base64"), mode: stats?.mode }, write: { path, hash } };
}

/** It has a code of its own, since clients offer markers for a `conflict`, and none can be written here. */
export function fileConflict(path: string, whole: NonNullable<FileChange["whole"]>, why: string): RemoraError {
  return new RemoraError("file_conflict", `${path} cannot be ${whole.is}: ${why}. Nothing was applied.`);
}

/** The change that takes this one back. */
export function undoOf<T extends FileChange>(change: T): T {
  const { whole } = change;
  return { ...reversed(change), whole: whole && { ...whole, is: whole.is === "created" ? "removed" : "created" } };
}

export function changesNothing({ base, content, whole }: FileChange): boolean {
  return !whole && isSameText(base, content);
}
