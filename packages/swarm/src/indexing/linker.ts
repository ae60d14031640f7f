import { basename, join } from "node:path";
import { LANGUAGES, readsReferences } from "../analysis/languages/index.ts";
import type { Outline } from "../analysis/model/facts.ts";
import { createResolver, type Resolution, type Resolver } from "../analysis/resolve/resolver.ts";
import { readOrNot } from "../files/checkout.ts";
import { AgentTable } from "../store/agent-table.ts";
import type { Database } from "../store/database.ts";
import type { EdgeRow } from "../store/edge-table.ts";
import { FileTable } from "../store/file-table.ts";
import type { Store } from "../store/store.ts";
import { inWorkers } from "./worker-pool.ts";

/** Of outline JSON. Past it the caches start again, so that memory does not grow with the repository. */
const MAX_CACHED_CHARACTERS = 6_000_000;
/** Fewer files than this are linked before a worker thread would have warmed up. */
const MIN_FILES_FOR_WORKER = 200;

export interface LinkJob {
  id: number;
  path: string;
}

export interface LinkedFile extends LinkJob, Pick<Resolution, "barrels"> {
  /** These two are JSON, which SQLite reads by itself. */
  edges: string;
  lookups: string;
}

/** Works out these files' edges. What it gives holds only until the next file is committed. */
export async function* linkFiles(
  root: string,
  { db, files }: Store,
  jobs: LinkJob[],
  signal: AbortSignal,
): AsyncGenerator<LinkedFile> {
  if (jobs.length < MIN_FILES_FOR_WORKER) {
    const linker = new Linker(root, db, files);
    for (const job of jobs) yield linker.link(job);
    return;
  }
  db.commitBulk();
  // Just one, since each would read the same outlines again.
  const workerData = { root, indexPath: db.path };
  yield* inWorkers<LinkJob, LinkedFile>(
    { script: "link-worker.js", workerData, size: 1, endsGently: true, signal },
    jobs,
  );
}

/** Turns a file's stored references into edges between ids. It only reads, and remembers what it has read. */
export class Linker {
  readonly #root: string;
  readonly #db: Database;
  readonly #files: FileTable;
  readonly #agents: AgentTable;
  readonly #outlines = new Map<string, Outline | undefined>();
  /** By path, then by qualified name. Empty where there is no such agent. */
  readonly #ids = new Map<string, Map<string, string>>();
  #cachedCharacters = 0;
  #mostForOneFile = 0;
  #resolver: Resolver;

  /** By default it keeps no file's references, since it reads each once. */
  constructor(root: string, db: Database, files = new FileTable(db, 0)) {
    this.#root = root;
    this.#db = db;
    this.#files = files;
    this.#agents = new AgentTable(db);
    this.#resolver = this.#createResolver();
  }

  async link(job: LinkJob): Promise<LinkedFile> {
    // What one file needs, such as all that lies behind a barrel, the next will likely need again.
    if (this.#cachedCharacters > MAX_CACHED_CHARACTERS + this.#mostForOneFile) this.#forget();
    await this.#resolver.load([job.path]);
    return this.#db.reading(() => this.#link(job));
  }

  #link({ id, path }: LinkJob): LinkedFile {
    const cachedBefore = this.#cachedCharacters;
    const references = this.#files.parsedReferences(path);
    const found = references ? this.#resolver.resolve(path, references) : { edges: [], lookups: [], barrels: [] };
    this.#mostForOneFile = Math.max(this.#mostForOneFile, this.#cachedCharacters - cachedBefore);
    const ids = found.edges.length > 0 ? this.#agents.idsIn(id) : [];
    const rows: EdgeRow[] = [];
    for (const { from, toPath, toName, kind, certain, line, written } of found.edges) {
      const fromId = ids[from];
      const toId = this.#idOf(toPath, toName);
      if (!fromId || !toId) continue;
      rows.push([fromId, toId, kind, Number(certain), line, kind === "import" ? written : ""]);
    }
    return { id, path, edges: JSON.stringify(rows), lookups: JSON.stringify(found.lookups), barrels: found.barrels };
  }

  #forget(): void {
    this.#outlines.clear();
    this.#ids.clear();
    this.#cachedCharacters = 0;
    this.#resolver = this.#createResolver();
  }

  #idOf(path: string, qualifiedName: string): string {
    let ids = this.#ids.get(path);
    if (!ids) {
      ids = new Map();
      this.#ids.set(path, ids);
    }
    let id = ids.get(qualifiedName);
    if (id === undefined) {
      id = this.#agents.idAt(path, qualifiedName) ?? "";
      ids.set(qualifiedName, id);
    }
    return id;
  }

  #createResolver(): Resolver {
    return createResolver(LANGUAGES, {
      rootName: basename(this.#root),
      paths: () => [...this.#files.paths().filter(readsReferences), ...this.#files.resolverConfigs()],
      filesIn: (folder) => this.#files.inFolder(folder).filter(readsReferences),
      readFile: (path) => readOrNot(join(this.#root, path)),
      outline: (path) => {
        if (!this.#outlines.has(path)) {
          const outline = readsReferences(path) ? this.#files.sizedOutline(path) : undefined;
          this.#cachedCharacters += outline?.size ?? path.length;
          this.#outlines.set(path, outline?.value);
        }
        return this.#outlines.get(path);
      },
    });
  }
}
