import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Note, RemoraError } from "@remora/protocol";
import { type Anchor, anchorOf, type Candidate, ownerOf } from "../analysis/identity/anchor.ts";
import { Placing } from "../analysis/identity/placing.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { NoteContent } from "../files/note-file.ts";
import type { NoteFolder, SharedNote } from "../files/note-folder.ts";
import type { AgentTable } from "./agent-table.ts";
import type { FileTable } from "./file-table.ts";
import { randomId } from "./ids.ts";

const MAX_NAME_IN_ID = 40;
const MAX_NOTICES = 3;

interface Index {
  agents: AgentTable;
  files: FileTable;
  flag(name: "indexed" | "seeded"): boolean;
}

interface Placed {
  note: Note;
  owner: CodeAgent | undefined;
}

/**
 * The notes under `.remora/notes/`, on the agents of the index. Where one belongs is worked out from the code at
 * each reading and is stored nowhere, so every clone of a commit agrees.
 */
export class SharedNotes {
  readonly folder: NoteFolder;
  readonly #index: Index;
  readonly #onChange: (agentId: string) => void;
  #announced = { notes: new Map<string, SharedNote>(), skipped: new Set<string>() };

  constructor(folder: NoteFolder, index: Index, onChange: (agentId: string) => void) {
    this.folder = folder;
    this.#index = index;
    this.#onChange = onChange;
  }

  of(agent: CodeAgent): Note[] {
    const { notes } = this.folder.read();
    if (notes.length === 0) return [];
    const places = this.#places(notes, agent);
    return notes.filter(({ anchor }) => places.get(anchor)?.id === agent.id).map((note) => describeShared(note, agent));
  }

  all(): Placed[] {
    return this.#placed(this.folder.read().notes);
  }

  /** By its id, or by its file. */
  find(id: string): (Placed & { source: SharedNote }) | undefined {
    const source = this.folder.read().notes.find((note) => note.id === id || note.file === id);
    const [placed] = source ? this.#placed([source]) : [];
    return source && placed && { ...placed, source };
  }

  /** `stale` is for a note that was written of earlier code. */
  add(agent: CodeAgent, { stale, ...content }: Omit<NoteContent, "anchor"> & { stale?: boolean }): Note {
    const name = agent.name
      .replace(/[^A-Za-z0-9]+/g, "-")
      .slice(0, MAX_NAME_IN_ID)
      .replace(/^-|-$/g, "");
    // The random part keeps two people's files apart.
    const id = randomId(`${name.toLowerCase() || "note"}-`, 8);
    const anchor = this.#anchorOf(agent);
    if (stale && anchor.code) anchor.code.bodyHash = 0;
    this.folder.create(id, { ...content, anchor });
    return this.#written(id, agent);
  }

  /** The note then speaks of this agent's code as that is now. With no agent, only its text changes. */
  revise(note: SharedNote, agent: CodeAgent | undefined, text?: string): Note {
    const isUnchanged =
      agent && selectorOf(agent) === selectorOf(note.anchor) && agent.bodyHash === note.anchor.code?.bodyHash;
    this.folder.revise(note, agent && !isUnchanged ? this.#anchorOf(agent) : note.anchor, text);
    return this.#written(note.id, agent);
  }

  delete(note: SharedNote): void {
    const [placed] = this.#placed([note]);
    this.folder.delete(note);
    if (placed?.owner) this.#onChange(placed.owner.id);
  }

  /** Tells of what git or an editor has done to the files since the last call. */
  announce(notice: (message: string) => void): void {
    const { notes, skipped } = this.folder.read();
    const old = this.#announced;
    const current = new Map(notes.map((note) => [note.id, note]));
    this.#announced = { notes: current, skipped: new Set(skipped) };
    const differs = (note: SharedNote): boolean => !isDeepStrictEqual(old.notes.get(note.id), current.get(note.id));
    const changed = this.#placed([...notes, ...old.notes.values()].filter(differs));
    for (const id of new Set(changed.flatMap(({ owner }) => owner?.id ?? []))) this.#onChange(id);
    for (const message of skipped.filter((each) => !old.skipped.has(each)).slice(0, MAX_NOTICES)) notice(message);
  }

  #written(id: string, agent: CodeAgent | undefined): Note {
    const note = this.folder.read().notes.find((each) => each.id === id);
    if (!note) throw new RemoraError("unknown_note", `The note ${id} was written, but cannot be read back.`);
    if (agent) this.#onChange(agent.id);
    return describeShared(note, agent);
  }

  #placed(notes: SharedNote[]): Placed[] {
    const places = this.#places(notes);
    return notes.map((note) => ({
      note: describeShared(note, places.get(note.anchor)),
      owner: places.get(note.anchor),
    }));
  }

  /** With an agent, only the notes that may be its own are placed. */
  #places(notes: SharedNote[], agent?: CodeAgent): Map<Anchor, CodeAgent> {
    const { agents, files } = this.#index;
    const { root } = this.folder;
    const isWhole = this.#index.flag("indexed") && !this.#index.flag("seeded");
    // Notes are placed by the saved code, and by an editor's only where that has never been saved.
    const saved = agent && agents.get(agent.id);
    const unsaved = agent && !saved ? [agent] : [];
    const read = new Map<string, CodeAgent[] | undefined>();
    function inFile(path: string): CodeAgent[] | undefined {
      if (read.has(path)) return read.get(path);
      const file = files.get(path);
      // A file in no language joins the index only when it is used.
      const isKnown = file ? !file.skipped : isWhole && !existsSync(join(root, path));
      const all = [...agents.liveIn(path), ...unsaved.filter((each) => each.path === path)];
      return read.set(path, isKnown ? all : undefined).get(path);
    }
    const owner = saved?.qualifiedName.includes(".") ? agents.at(selectorOf(ownerOf(saved))) : undefined;
    const near = agent && [saved ?? agent, ...(owner ? [owner] : [])];
    const placing = new Placing(
      notes.map(({ anchor }) => anchor),
      inFile,
      near,
    );
    const { search } = placing;
    return placing.finish(search && isWhole ? agents.matching(search) : undefined);
  }

  #anchorOf(agent: CodeAgent): Anchor {
    const { agents } = this.#index;
    const home = agents.liveIn(agent.path).filter(({ id }) => id !== agent.id);
    return anchorOf(agent, (search) => [...home, ...agents.matching(search).filter(({ path }) => path !== agent.path)]);
  }
}

/** A note on the wire. One that is on no code has no `agent_id`, and the selector that it was written for. */
export function describeShared(
  { id, file, anchor, text, author, date }: SharedNote,
  owner: (Candidate & { id?: string }) | undefined,
): Note {
  const stale = owner !== undefined && anchor.code !== undefined && anchor.code.bodyHash !== owner.bodyHash;
  const place = { agent_id: owner?.id ?? "", selector: selectorOf(owner ?? anchor) };
  return { id, ...place, text, author, updated_at: date, stale, shared: true, file };
}
