// Downloads and compilers' verdicts, kept outside the repository. Several runs may share the folder.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";

export const CACHE = resolve(process.env.REMORA_BREAKS_CACHE ?? join(homedir(), ".cache/remora-breaks"));

/** The path of an entry. If it is missing, `make` writes it at another path, so that no half-made one is ever seen. */
export async function cached(name: string, make: (path: string) => Promise<unknown>): Promise<string> {
  const path = join(CACHE, name);
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  const scratch = mkdtempSync(join(CACHE, "making-"));
  try {
    await make(join(scratch, "entry"));
    if (!existsSync(path)) renameSync(join(scratch, "entry"), path);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return path;
}

/** The `node_modules` folder that holds a package, and any that it needs `beside` it. */
export async function npmTool(name: string, version: string, ...beside: string[]): Promise<string> {
  const install = (path: string) => execa("npm", ["install", "--prefix", path, `${name}@${version}`, ...beside]);
  return join(await cached(`tools/${name}@${version}`, install), "node_modules");
}
