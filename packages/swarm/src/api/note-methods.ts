import { type Note, RemoraError } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import { findAgent } from "../buffers/selector.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import type { SharedNote } from "../files/note-folder.ts";
import type { SwarmHandlers } from "./method-types.ts";
import { type NoteParts, openLookalikes, openNotedFiles } from "./noted-files.ts";

type NoteHandlers = Pick<SwarmHandlers, Extract<keyof SwarmHandlers, `note.${string}`>>;

const MID_OPERATION =
  "A rebase, merge or revert is open. Until its end, notes are placed and called stale by the code from before it.";

interface Found {
  note: Note;
  /** Its agent as the session sees it, if its code is there. */
  owner: CodeAgent | undefined;
  /** The file of a shared note. */
  source?: SharedNote;
}

/** The `note.*` methods. A private note is a row, and a shared one is a file. */
export function createNoteHandlers(parts: NoteParts, session: Session): NoteHandlers {
  const { store, checkout, indexer } = parts;
  const { notes, sharedNotes } = store;
  const find = async (selector: string): Promise<CodeAgent> => current(await findAgent(parts, session, selector));

  /** The index stands still during a merge, and a note must speak of the code that the user has before them. */
  async function current(agent: CodeAgent): Promise<CodeAgent> {
    if (!checkout.isMidOperation() || !checkout.has(agent.path)) return agent;
    return (await session.view(agent.path)).agents.find(({ id }) => id === agent.id) ?? agent;
  }

  function stored(id: string): Found {
    const problem = sharedNotes.folder.problemWith(id);
    if (problem) throw new RemoraError("broken_note", `${problem} Mend or delete that file.`);
    return sharedNotes.find(id) ?? notes.get(id);
  }

  async function findNote(id: string): Promise<Found> {
    await session.caughtUp();
    if (sharedNotes.find(id)) await openNotedFiles(parts);
    const before = stored(id);
    // What is confirmed must be the code that the user sees, even if it was saved only just now.
    if (before.owner) await indexer.open(before.owner.path);
    const found = stored(id);
    const owner = found.owner && session.agent(found.owner.id);
    return { ...found, owner: owner?.orphaned === null ? await current(owner) : undefined };
  }

  async function share(agent: CodeAgent, note: Pick<Note, "text" | "author"> & Partial<Note>) {
    // Its look-alikes are recorded with it, so all of them must be known.
    await openLookalikes(parts, agent.type === "file" ? [agent] : []);
    await indexer.idle();
    const author = note.author === "user" ? await userName(checkout) : note.author;
    const date = note.updated_at ?? store.now();
    const written = sharedNotes.add(present(agent), { text: note.text, author, date, stale: note.stale ?? false });
    const warning = await ignoreWarning(checkout, written.file ?? "");
    return { ...written, ...(warning && { warning }) };
  }

  return {
    "note.list": async ({ agent_id, orphaned }) => {
      await openNotedFiles(parts);
      const agent = agent_id ? await find(agent_id) : undefined;
      const { skipped } = sharedNotes.folder.read();
      const problems = skipped.length > 0 && { skipped };
      if (!agent && checkout.isMidOperation()) session.client.notify?.("host.notice", { message: MID_OPERATION });
      if (agent) return { notes: store.notesOf(agent), ...problems };
      await indexer.openUnused(notes.paths());
      await indexer.idle();
      const all = [...sharedNotes.all(), ...notes.all()].sort((a, b) => a.note.selector.localeCompare(b.note.selector));
      const unplaced = all.filter(({ owner }) => owner?.orphaned !== null);
      return {
        notes: (orphaned ? unplaced : all).map(({ note }) => note),
        ...(unplaced.length > 0 && { unplaced: unplaced.map(({ note }) => note.id) }),
        ...problems,
      };
    },
    "note.add": async ({ agent_id, shared, ...note }) => {
      const agent = await find(agent_id);
      return shared ? share(agent, note) : notes.add(agent, note);
    },
    "note.share": async ({ note_id, shared }) => {
      const found = await findNote(note_id);
      const { note, source } = found;
      if (note.shared === shared) return note;
      const owner = ownerOf(found);
      // The new one is stored before the old one goes.
      if (source) {
        const kept = notes.add(note.stale ? { ...owner, bodyHash: 0 } : owner, {
          text: note.text,
          author: note.author,
        });
        sharedNotes.delete(source);
        return kept;
      }
      const written = await share(owner, note);
      notes.delete(note.id);
      return written;
    },
    "note.confirm": async ({ note_id }) => {
      const found = await findNote(note_id);
      const owner = ownerOf(found);
      return found.source
        ? sharedNotes.revise(found.source, owner)
        : { ...notes.confirm(note_id, owner), stale: false };
    },
    "note.edit": async ({ note_id, text, old_text }) => {
      const { note, source, owner } = await findNote(note_id);
      requireText(note, old_text);
      return source ? sharedNotes.revise(source, owner, text) : notes.edit(note_id, text, owner);
    },
    "note.attach": async ({ note_id, agent_id }) => {
      const agent = await find(agent_id);
      const { source } = await findNote(note_id);
      return source ? sharedNotes.revise(source, present(agent)) : notes.attach(note_id, agent);
    },
    "note.delete": async ({ note_id, old_text }) => {
      const { note, source } = stored(note_id);
      requireText(note, old_text);
      if (source) sharedNotes.delete(source);
      else notes.delete(note_id);
      return {};
    },
  };
}

/** A pull, another editor or a turn can change a note while a client has it open. */
function requireText(note: Note, expected: string | undefined): void {
  if (expected !== undefined && expected !== note.text)
    throw new RemoraError("note_changed", `The note ${note.id} has changed meanwhile, and is left as it is.`);
}

function ownerOf({ note, owner }: Found): CodeAgent {
  if (owner) return owner;
  const advice = `\`remora note AGENT --attach ${note.id}\` puts it on some.`;
  throw new RemoraError(
    "orphaned",
    `The note ${note.id} is on no code, since ${note.selector} is not found. ${advice}`,
  );
}

function present(agent: CodeAgent): CodeAgent {
  if (agent.orphaned === null) return agent;
  throw new RemoraError("orphaned", `${selectorOf(agent)} is no longer in the code, so a shared note cannot be on it.`);
}

/** The name that the user's commits have. */
async function userName(checkout: Checkout): Promise<string> {
  return (await checkout.git(["config", "user.name"])).stdout.toString().trim() || "user";
}

async function ignoreWarning(checkout: Checkout, file: string): Promise<string | undefined> {
  if (!(await checkout.excluded([file])).has(file)) return undefined;
  const [rule] = (await checkout.git(["check-ignore", "--verbose", file])).stdout.toString().split("\t");
  const advice = "To ignore the rest of .remora only, write `.remora/*` and then `!.remora/notes/`.";
  return `Git ignores ${file}${rule ? ` (${rule})` : ""}, so nobody else will get this note. ${advice}`;
}
