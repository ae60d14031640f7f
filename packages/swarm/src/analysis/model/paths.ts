// Paths in the graph are POSIX paths from the project's root, which is "".
import { posix } from "node:path";

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A file's name up to its first dot. */
export function stemOf(path: string): string {
  return baseName(path).replace(/\..*/, "");
}

/** A path that leaves the root begins with `..`, and so matches no file. */
export function joinPath(folder: string, relative: string): string {
  if (!/(^|\/)(\.\.?)?(\/|$)/.test(relative)) return folder ? `${folder}/${relative}` : relative;
  const path = posix.join(folder || ".", relative).replace(/\/$/, "");
  return path === "." ? "" : path;
}

/** A folder and those above it, ending with the root. */
export function ancestors(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; at !== ""; at = folderOf(at)) folders.push(folderOf(at));
  return folders;
}
