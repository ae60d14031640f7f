import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import writeAtomically from "write-file-atomic";
import type { Anchor } from "../analysis/identity/anchor.ts";
import { encodeLike } from "../analysis/text/text-format.ts";
import { formatNote, type NoteContent, parseNote, reviseNote } from "./note-file.ts";
import { settledStampOf } from "./source-file.ts";

export const NOTES_FOLDER = ".remora/notes";
const MAX_NOTES = 2000;
const MAX_NOTE_BYTES = 64 * 1024;

export interface SharedNote extends NoteContent {
  /** Its file's name without `.md`. */
  id: string;
  file: string;
}

export interface NoteListing {
  /** Oldest first. */
  notes: SharedNote[];
  /** Why files were not read, each in a sentence. */
  skipped: string[];
}

/** A checkout's shared notes. The files are the only truth, so each reading looks at them, and parses those that changed. */
export class NoteFolder {
  readonly root: string;
  /** By file name, a note or why it is none. */
  #known = new Map<string, { stamp: string; read: SharedNote | string }>();
  #listing: NoteListing | undefined;

  constructor(root: string) {
    this.root = root;
  }

  /** Code that asks again without having waited for anything gets the same answer. */
  read(): NoteListing {
    if (this.#listing) return this.#listing;
    queueMicrotask(() => {
      this.#listing = undefined;
    });
    this.#listing = this.#list();
    return this.#listing;
  }

  /** Why the file of this id is no note, if there is such a file. */
  problemWith(id: string): string | undefined {
    this.read();
    const read = this.#known.get(`${id}.md`)?.read;
    return typeof read === "string" ? read : undefined;
  }

  create(id: string, content: NoteContent): void {
    const file = fileOf(id);
    if (this.read().notes.length >= MAX_NOTES)
      throw new RemoraError(
        "too_many_notes",
        `${NOTES_FOLDER} is at its limit of ${MAX_NOTES} notes. Delete some first.`,
      );
    this.#change(file, (absolute) => {
      const text = readable(formatNote(content));
      mkdirSync(join(this.root, NOTES_FOLDER), { recursive: true });
      writeAtomically.sync(absolute, text);
    });
  }

  /** Keeps the file's encoding and line ends. */
  revise({ file }: SharedNote, anchor: Anchor, text?: string): void {
    this.#change(file, (absolute) => {
      const old = readFileSync(absolute);
      writeAtomically.sync(absolute, encodeLike(old, readable(reviseNote(old, anchor, text)), file));
    });
  }

  delete({ file }: SharedNote): void {
    this.#change(file, rmSync);
  }

  #change(file: string, work: (absolute: string) => void): void {
    this.#listing = undefined;
    try {
      this.#checkFolder();
      work(join(this.root, file));
    } catch (error) {
      throw new RemoraError("write_failed", `Cannot write ${file}: ${errorMessage(error)}.`);
    }
  }

  #list(): NoteListing {
    let names: string[];
    try {
      if (!this.#checkFolder()) return { notes: [], skipped: [] };
      names = readdirSync(join(this.root, NOTES_FOLDER), { withFileTypes: true })
        .filter((entry) => !/^(\.|readme\.md$)/i.test(entry.name) && (/\.md$/i.test(entry.name) || entry.isDirectory()))
        .map(({ name }) => name)
        .sort();
    } catch (error) {
      return { notes: [], skipped: errorCode(error) === "ENOENT" ? [] : [skipping(NOTES_FOLDER, error)] };
    }
    this.#known = new Map(names.slice(0, MAX_NOTES).map((name) => [name, this.#load(name)]));
    const all = [...this.#known.values()].map(({ read }) => read);
    const excess = `Skipped ${names.length - MAX_NOTES} files of ${NOTES_FOLDER}: it is over the limit of ${MAX_NOTES} notes.`;
    return {
      notes: all.filter((read) => typeof read !== "string").sort((a, b) => a.date - b.date),
      skipped: [...(names.length > MAX_NOTES ? [excess] : []), ...all.filter((read) => typeof read === "string")],
    };
  }

  #load(name: string): { stamp: string; read: SharedNote | string } {
    const file = `${NOTES_FOLDER}/${name}`;
    let stamp = "";
    try {
      const stats = lstatSync(join(this.root, file));
      stamp = settledStampOf(stats);
      const known = this.#known.get(name);
      if (stamp && known?.stamp === stamp) return known;
      if (stats.isDirectory()) throw new Error("it is a folder, and notes are not looked for in folders");
      if (!stats.isFile()) throw new Error("it is a link or a device, and no ordinary file");
      if (/\p{Cc}/u.test(name)) throw new Error("its name has a control character");
      if (stats.size > MAX_NOTE_BYTES) throw new Error(`it is over the limit of ${MAX_NOTE_BYTES / 1024} KiB`);
      const id = name.slice(0, -".md".length);
      return { stamp, read: { id, file, ...parseNote(readFileSync(join(this.root, file))) } };
    } catch (error) {
      return { stamp, read: skipping(file, error) };
    }
  }

  /** Says whether the folder is there, and throws if a link or a file stands in its place. */
  #checkFolder(): boolean {
    return [".remora", NOTES_FOLDER].every((folder) => {
      const stats = lstatSync(join(this.root, folder), { throwIfNoEntry: false });
      if (stats && !stats.isDirectory()) throw new Error(`${folder} is a link or a file, and must be a folder`);
      return stats !== undefined;
    });
  }
}

/** On macOS, `.Remora` is `.remora`. */
export function isAmongNotes(path: string): boolean {
  return `${path.toLowerCase()}/`.startsWith(`${NOTES_FOLDER}/`);
}

function fileOf(id: string): string {
  return `${NOTES_FOLDER}/${id}.md`;
}

/** Throws for a note that would be skipped once it was written. */
function readable(content: string): string {
  parseNote(Buffer.from(content));
  return content;
}

function skipping(file: string, error: unknown): string {
  return printable(`Skipped ${file}: ${errorMessage(error)}.`).replaceAll("\n", " ");
}
