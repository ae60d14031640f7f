import type { AgentState } from "@remora/protocol";
import { versionsOf } from "@remora/protocol/internal";
import { parseSelector } from "../analysis/model/selector.ts";
import type { Owner } from "../store/notes.ts";
import type { Store } from "../store/store.ts";

type Tables = Pick<Store, "notes" | "agents">;

/**
 * Merges exported notes into the repository's. A text is replaced or deleted only by a later version of that very
 * text, so a note that was edited on both sides is kept twice. Gives the number left out for having been deleted.
 */
export function importNotes(tables: Tables, states: AgentState[], restore: boolean): number {
  return tables.notes.together(() => {
    const merge = new NoteMerge(tables, restore);
    // Deletions first, so that a note which was written again is not taken for a repeat of the one that goes.
    for (const { selector, deleted_notes = [] } of states) {
      for (const { versions } of deleted_notes) merge.takeDeletion(selector, versions);
    }
    for (const { selector, notes } of states) for (const note of notes) merge.takeNote(selector, note);
    return merge.leftDeleted;
  });
}

class NoteMerge {
  leftDeleted = 0;
  readonly #tables: Tables;
  readonly #restore: boolean;
  /** The ids of the notes here, by their latest version. */
  readonly #latest = new Map<string | undefined, string>();
  /** Every version that a note here has had. */
  readonly #held = new Set<string | undefined>();
  /** Every version that a deleted note had. */
  readonly #deleted: Set<string | undefined>;
  /** The ids of the notes that match no agent here. */
  readonly #strays = new Set<string>();

  constructor(tables: Tables, restore: boolean) {
    this.#tables = tables;
    this.#restore = restore;
    this.#deleted = new Set(tables.notes.deleted().flatMap(({ versions }) => versions));
    for (const { note, owner } of tables.notes.all()) {
      this.#hold(note.id, tables.notes.versions(note.id));
      if (!owner) this.#strays.add(note.id);
    }
  }

  takeDeletion(selector: string, versions: string[]): void {
    const { notes } = this.#tables;
    for (const id of this.#takeEarlier(versions)) notes.delete(id, versions);
    notes.recordDeletion(selector, versions);
    for (const version of versions) this.#deleted.add(version);
  }

  takeNote(selector: string, note: AgentState["notes"][number]): void {
    const { notes, agents } = this.#tables;
    const versions = versionsOf(selector, note);
    const version = versions.at(-1);
    const agent = agents.at(selector);
    const owner = agent ?? standIn(selector);
    const isRepeat = (): boolean => notes.of(owner).some(({ text }) => text === note.text);
    const isSameHere = this.#latest.has(version);

    if (!isSameHere && this.#deleted.has(version)) {
      if (isRepeat()) return;
      if (this.#restore) notes.add(owner, note);
      else if (!this.#held.has(version)) this.leftDeleted++;
      return;
    }
    if (!isSameHere && this.#held.has(version)) return;
    const [id] = this.#takeEarlier(versions, 1);
    if (id) {
      if (!isSameHere) notes.replace(id, { ...note, versions });
      // An earlier export named the agent as it was called before a rename.
      if (agent && this.#strays.delete(id)) notes.attach(id, agent);
      this.#hold(id, versions);
    } else if (!isRepeat()) this.#hold(notes.insert(owner, note).id, versions);
  }

  /** The ids of the notes that stand at one of these versions, the latest first. They are no longer counted there. */
  #takeEarlier(versions: string[], most = versions.length): string[] {
    const found = versions.filter((version) => this.#latest.has(version)).reverse();
    return found.slice(0, most).flatMap((version) => {
      const id = this.#latest.get(version);
      this.#latest.delete(version);
      return id ?? [];
    });
  }

  #hold(id: string, versions: string[]): void {
    this.#latest.set(versions.at(-1), id);
    for (const version of versions) this.#held.add(version);
  }
}

/** Notes that match no agent are kept, as an orphan's would be. */
function standIn(selector: string): Owner {
  const { path, name: qualifiedName = "" } = parseSelector(selector);
  return { id: `imported:${selector}`, path, qualifiedName };
}
