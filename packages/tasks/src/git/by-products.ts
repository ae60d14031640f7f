import { createHash } from "node:crypto";
import { createReadStream, existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { writeWhole } from "../store/files.ts";
import type { LooseFile } from "./loose-files.ts";

const entrySchema = z.object({
  /** The file as it was made: a hash, or its size and time. */
  hash: z.string().optional(),
  stat: z.string().optional(),
  /** It lies where an older Remora saw setup or a check make something, so the agent may have written it too. */
  doubtful: z.boolean().optional(),
});
const fileSchema = z.object({ format: z.literal(1), files: z.array(z.tuple([z.string(), entrySchema])) });

/** What programs keep for themselves wherever they run, and so also when the agent runs them. */
const CACHE = /(^|\/)(__pycache__\/[^/]+\.pyc$|\.DS_Store$|node_modules\/\.(cache|vite)\/)/;

/** The files that setup, a copy, a check or a hook made in a worktree. Each is a by-product until someone changes it. */
export class ByProducts {
  readonly #worktree: string;
  readonly #file: string | undefined;
  readonly #entries: Map<string, z.infer<typeof entrySchema>>;

  /** Without a `file`, nothing is stored. Losing it only makes more files look like work. */
  constructor(worktree: string, file: string | undefined) {
    this.#worktree = worktree;
    this.#file = file;
    this.#entries = new Map(file === undefined ? [] : readEntries(file));
  }

  get isStored(): boolean {
    return this.#file !== undefined && existsSync(this.#file);
  }

  async add(files: LooseFile[], { doubtful = false } = {}): Promise<void> {
    for (const { path, isAddable } of files) {
      const place = join(this.#worktree, path);
      // Ignored folders hold gigabytes, too much to read after every turn.
      const stamp = isAddable ? { hash: await hashOf(place) } : { stat: statOf(place) };
      this.#entries.set(path, doubtful ? { ...stamp, doubtful } : stamp);
    }
  }

  clear(): void {
    this.#entries.clear();
  }

  save(): void {
    if (this.#file) writeWhole(this.#file, JSON.stringify({ format: 1, files: [...this.#entries] }));
  }

  async includes(path: string): Promise<"yes" | "no" | "perhaps"> {
    const entry = this.#entries.get(path);
    if (!entry) return "no";
    const place = join(this.#worktree, path);
    const isAsMade = entry.hash === undefined ? entry.stat === statOf(place) : entry.hash === (await hashOf(place));
    if (!isAsMade) return "no";
    return entry.doubtful ? "perhaps" : "yes";
  }
}

/** CACHEDIR.TAG is how Cargo, pytest, mypy and others mark a folder that can be made again. */
export function isCache(worktree: string, path: string): boolean {
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
    if (existsSync(join(worktree, folder, "CACHEDIR.TAG"))) return true;
  return CACHE.test(path);
}

/** Of a file's content, or its first `length` bytes, or of a link's target. */
export async function hashOf(path: string, length = Number.POSITIVE_INFINITY): Promise<string> {
  const stats = existsSync(`${dirname(path)}/`) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  if (stats?.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
  if (!stats?.isFile()) return "no file";
  const hash = createHash("sha256");
  if (length > 0) for await (const chunk of createReadStream(path, { end: length - 1 })) hash.update(chunk);
  return hash.digest("base64");
}

function statOf(path: string): string {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeNs}` : "no file";
}

function readEntries(file: string): z.infer<typeof fileSchema>["files"] {
  try {
    return fileSchema.parse(JSON.parse(readFileSync(file, "utf8"))).files;
  } catch {
    return [];
  }
}
