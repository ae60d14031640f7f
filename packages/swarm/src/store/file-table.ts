import type { Outline, References } from "../analysis/model/facts.ts";
import { folderOf } from "../analysis/model/paths.ts";
import type { Database } from "./database.ts";
import { type PackedReferences, unpackOutline, unpackReferences } from "./packed-facts.ts";
import { RecentValues, type Sized } from "./recent-values.ts";

/** An index of format 1 does not say what it has read. */
const FORMAT_1_VERSIONS = { python: 2, javascript: 2, typescript: 2, tsx: 2, go: 2, rust: 2, lua: 2 };

/** Enough for a saved file, its callers and what they import. */
const RECENT_BYTES = 1_500_000;
const BYTES_PER_PATH = 100;

/** The files directly in a folder. `present` also has those that are skipped. */
type Listing = Record<"present" | "parsed", readonly string[]>;

export interface FileRow {
  id: number;
  path: string;
  /** Of its bytes. Null for a file that is gone or skipped. */
  hash: string | null;
  /** Size and times. While they are the same, a scan does not read the file. */
  stamp: string;
  skipped: string | null;
  parser: number;
  /** The line of its first syntax error. */
  errorLine: number | null;
  agents: number;
  /** How many agents got mail for this text. */
  notified: number;
}

/** The index's files, with what the parser said of each. */
export class FileTable {
  readonly #db: Database;
  readonly #outlines: RecentValues<Outline>;
  readonly #references: RecentValues<References>;
  readonly #listings: RecentValues<Listing>;

  constructor(db: Database, recentBytes = RECENT_BYTES) {
    this.#db = db;
    this.#outlines = new RecentValues(recentBytes);
    this.#references = new RecentValues(recentBytes);
    this.#listings = new RecentValues(recentBytes);
  }

  get(path: string): FileRow | undefined {
    return this.#db.get("SELECT * FROM files WHERE path = ?", path);
  }

  /** The files that were on disk when last looked at. */
  present(): Pick<FileRow, "path" | "stamp" | "parser">[] {
    return this.#db.all("SELECT path, stamp, parser FROM files WHERE hash IS NOT NULL OR skipped IS NOT NULL");
  }

  /** By the name of each language, the parser version with which all its files have been read. */
  versionsRead(): Record<string, number> {
    const json = this.#db.value<string>("SELECT value FROM meta WHERE key = 'languages'");
    return json === undefined ? FORMAT_1_VERSIONS : JSON.parse(json);
  }

  setVersionsRead(versions: Record<string, number>): void {
    const sql =
      "INSERT INTO meta VALUES ('languages', ?) ON CONFLICT DO UPDATE SET value = excluded.value WHERE value != excluded.value";
    this.#db.run(sql, JSON.stringify(versions));
  }

  paths(): string[] {
    return this.#db.column("SELECT path FROM files WHERE hash IS NOT NULL ORDER BY path");
  }

  inFolder(folder: string): readonly string[] {
    return this.#listing(folder).parsed;
  }

  /** With the files that are skipped. */
  presentIn(folder: string): readonly string[] {
    return this.#listing(folder).present;
  }

  skipped(): { path: string; reason: string }[] {
    return this.#db.all("SELECT path, skipped AS reason FROM files WHERE skipped IS NOT NULL ORDER BY path");
  }

  /**
   * The files whose outline or uses hold one of these words, perhaps within a longer one, and the skipped files.
   * `among` holds the ids of those to look in.
   */
  spelling(words: string[], among?: number[]): string[] {
    const chosen = among ? "fileId IN (SELECT value FROM json_each(?)) AND" : "";
    const holding = (table: string): string =>
      `SELECT fileId FROM ${table} WHERE ${chosen} (${words.map(() => "json GLOB ?").join(" OR ") || "0"})`;
    const sql = `SELECT path FROM files WHERE skipped IS NOT NULL OR id IN (${holding("uses")} UNION ${holding("outlines")})`;
    // GLOB takes a third of the time that instr does.
    const patterns = words.map((word) => `*${word.replaceAll("[", "?")}*`);
    const params = among ? [JSON.stringify(among), ...patterns] : patterns;
    return this.#db.column(sql, ...params, ...params);
  }

  counts(): { files: number; agents: number; skipped: number } {
    const sql = "SELECT count(hash) AS files, coalesce(sum(agents), 0) AS agents, count(skipped) AS skipped FROM files";
    return this.#db.get(sql) ?? { files: 0, agents: 0, skipped: 0 };
  }

  /** Stores a new text's row, which then needs linking, and gives its id. */
  put(file: Omit<FileRow, "id" | "notified">): number {
    const known = this.get(file.path);
    const folder = folderOf(file.path);
    // Most puts only give a parsed file another text.
    if (!known?.hash || !file.hash) this.#listings.drop(folder);
    const { lastInsertRowid } = this.#db.run(
      "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)",
      known?.id ?? null,
      file.path,
      folder,
      file.hash,
      file.stamp,
      file.skipped,
      file.parser,
      file.errorLine,
      file.agents,
    );
    return Number(lastInsertRowid);
  }

  restamp(id: number, stamp: string): void {
    this.#db.run("UPDATE files SET stamp = ?2 WHERE id = ?1 AND stamp != ?2", { 1: id, 2: stamp });
  }

  setNotified(path: string, count: number): void {
    this.#db.run("UPDATE files SET notified = ? WHERE path = ?", count, path);
  }

  outline(path: string): string | undefined {
    return this.#db.value("SELECT json FROM outlines WHERE fileId = (SELECT id FROM files WHERE path = ?)", path);
  }

  /** The JSON of a file's references, for finding a word in it. */
  references(path: string): string | undefined {
    return this.#db.value("SELECT json FROM uses WHERE fileId = (SELECT id FROM files WHERE path = ?)", path);
  }

  parsedOutline(path: string): Outline | undefined {
    return this.sizedOutline(path)?.value;
  }

  sizedOutline(path: string): Sized<Outline> | undefined {
    return this.#outlines.get(path, this.#versionOf(path), () => {
      const json = this.outline(path);
      return json === undefined ? undefined : { value: unpackOutline(json), size: json.length };
    });
  }

  parsedReferences(path: string): References | undefined {
    return this.#references.get(path, this.#versionOf(path), () => {
      const sql = "SELECT json, rows FROM uses WHERE fileId = (SELECT id FROM files WHERE path = ?)";
      const packed = this.#db.get<PackedReferences>(sql, path);
      return packed && { value: unpackReferences(packed), size: packed.json.length + (packed.rows?.length ?? 0) };
    })?.value;
  }

  putFacts(id: number, facts: { outline: string; references: PackedReferences } | undefined): void {
    if (facts) {
      this.#db.run("INSERT OR REPLACE INTO outlines VALUES (?, ?)", id, facts.outline);
      this.#db.run("INSERT OR REPLACE INTO uses VALUES (?, ?, ?)", id, facts.references.json, facts.references.rows);
    } else {
      this.#db.run("DELETE FROM outlines WHERE fileId = ?", id);
      this.#db.run("DELETE FROM uses WHERE fileId = ?", id);
    }
  }

  resolverConfigs(): string[] {
    return this.#db.column("SELECT path FROM resolver_configs");
  }

  /** Records a tsconfig.json or the like, and says whether that is news. */
  putResolverConfig(path: string, hash: string | undefined): boolean {
    if (this.#db.value("SELECT hash FROM resolver_configs WHERE path = ?", path) === hash) return false;
    if (hash) this.#db.run("INSERT OR REPLACE INTO resolver_configs VALUES (?, ?)", path, hash);
    else this.#db.run("DELETE FROM resolver_configs WHERE path = ?", path);
    return true;
  }

  #listing(folder: string): Listing {
    const sql = "SELECT path, hash FROM files WHERE folder = ? AND coalesce(hash, skipped) IS NOT NULL ORDER BY path";
    const recent = this.#listings.get(folder, String(this.#db.rollbacks), () => {
      const rows = this.#db.all<Pick<FileRow, "path" | "hash">>(sql, folder);
      const present = rows.map(({ path }) => path);
      const parsed = present.filter((_, at) => rows[at]?.hash);
      return { value: { present, parsed }, size: (rows.length + 1) * BYTES_PER_PATH };
    });
    return recent?.value ?? { present: [], parsed: [] };
  }

  /** One text, read by one parser, always has the same facts. */
  #versionOf(path: string): string | undefined {
    return this.#db.value("SELECT hash || ' ' || parser FROM files WHERE path = ? AND hash IS NOT NULL", path);
  }
}
