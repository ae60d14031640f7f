import { type Note, RemoraError, type ToolResult } from "@remora/protocol";
import { readsReferences } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { labelOf, selectorOf } from "../analysis/model/selector.ts";
import { constructOf } from "../analysis/rewrite/edit.ts";
import { type EditTarget, type Rewrite, rewriteConstruct, shownSource } from "../analysis/rewrite/index.ts";
import { normaliseText } from "../analysis/text/text-format.ts";
import type { Session } from "../buffers/session.ts";
import type { View } from "../buffers/view.ts";
import type { Checkout } from "../files/checkout.ts";
import { isAmongNotes } from "../files/note-folder.ts";
import { freePath } from "../files/reach.ts";
import { MAX_FILE_BYTES, reasonToSkip, TOO_LARGE } from "../files/source-file.ts";
import type { Caller } from "../proposals/forecast.ts";
import { sourceIn, type Workspace } from "../proposals/workspace.ts";
import { letter } from "../store/event-table.ts";
import type { Store } from "../store/store.ts";

/** What a turn needs of the request that it is part of. */
export interface TurnScope {
  store: Pick<Store, "db" | "agents" | "events" | "memory" | "notes" | "notesOf">;
  checkout: Checkout;
  session: Pick<Session, "unsavedTexts">;
  workspace: Workspace;
  callersOf(agent: CodeAgent): Promise<Caller[]>;
  /** The agent that an id or a selector names. */
  find(selector: string): Promise<CodeAgent>;
  /** Queues a turn for an agent that has been sent mail, and says whether it will run. */
  wake(agent: CodeAgent): boolean;
}

const SHARED_NOTES = "only the user writes shared notes. To keep a note, call remember";

/** What one agent may do in one turn, and what it has done. The tools only put words to these. */
export class Actions {
  readonly agent: CodeAgent;
  hasEdited = false;
  hasCreated = false;
  /** Why the last edit was refused. */
  refusal: string | undefined;
  question: string | undefined;
  readonly #scope: TurnScope;
  /** Its source as the model last knew it. */
  #known: string | undefined;
  /** The digest of its code with this turn's edits. That is the code which the turn's notes speak of. */
  #bodyHash: number;
  /** The ids of the notes that this turn has written. */
  readonly #noted = new Set<string>();

  constructor(scope: TurnScope, agent: CodeAgent, view: View) {
    this.#scope = scope;
    this.agent = agent;
    this.#known = sourceIn(view, agent.id);
    this.#bodyHash = agent.bodyHash;
  }

  /** `isWhole` marks an edit that would drop whatever another agent has changed inside this one meanwhile. */
  async edit(rewrite: (target: EditTarget) => Promise<Rewrite>, { isWhole = false } = {}): Promise<ToolResult> {
    const { workspace } = this.#scope;
    const known = this.#known;
    let isCurrent = true;
    const result = await workspace.edit(this.agent, async (target) => {
      const source = shownSource(target.text, constructOf(target));
      isCurrent = source === known;
      if (isCurrent || !isWhole) return rewrite(target);
      this.#known = source;
      return { refusal: `Another agent has changed your source. Start again from this:\n${source}` };
    });
    if ("refusal" in result) {
      this.refusal = result.refusal;
      return { content: result.refusal, isError: true };
    }
    if (isCurrent) this.#known = result.source;
    this.refusal = undefined;
    this.hasEdited ||= result.isChanged;
    this.#bodyHash = result.bodyHash ?? this.#bodyHash;
    this.#renewNotes();
    const outcome = result.isChanged ? "Done." : "That is what you had already.";
    const doubts = result.doubt ? [`${result.doubt}. If it is a slip, mend it.`] : [];
    return { content: [outcome, ...(result.notes ?? []), ...doubts].join(" ") };
  }

  /** The request's edits then reach no buffer before the user has seen them. */
  holdForReview(reason: string): void {
    this.#scope.workspace.hold(reason);
  }

  async create(given: string, content: string): Promise<ToolResult> {
    const { checkout, session, workspace } = this.#scope;
    // Asked to fill its own empty buffer, a model takes that for a new file.
    if (this.agent.type === "file" && !this.#known?.trim() && checkout.canonical(given) === this.agent.path)
      return this.edit((target) => rewriteConstruct({ ...target, source: content }), { isWhole: true });
    const path = await freePath(checkout, given);
    const refuse = (why: string) => new RemoraError("bad_path", `${path} cannot be created: ${why}.`);
    if (isAmongNotes(path)) throw refuse(SHARED_NOTES);
    if (session.unsavedTexts().has(path)) throw refuse("the user is writing it. To change it, call send_message");
    if (content.includes("\0")) throw refuse("it is not text");
    const text = normaliseText(content.replace(/^\ufeff/, ""));
    // An undo could not read such a file to see that it is unchanged.
    const unreadable = Buffer.byteLength(text) > MAX_FILE_BYTES ? TOO_LARGE : reasonToSkip(path, text);
    if (unreadable) throw refuse(unreadable);
    const doubt = await workspace.create(this.agent.id, path, text);
    this.hasCreated = true;
    return { content: doubt ? `Created. ${doubt}. If it is a slip, create it again.` : "Created." };
  }

  async callers(name: string | undefined): Promise<Caller[]> {
    const agent = name ? await this.#resolve(name) : this.agent;
    if (readsReferences(agent.path)) return this.#scope.callersOf(agent);
    throw new RemoraError("unread_language", "References are not read in this kind of file. Use search_text.");
  }

  async send(to: string, message: string): Promise<string> {
    const { store } = this.#scope;
    const recipient = await this.#resolve(to);
    if (recipient.id === this.agent.id) throw new RemoraError("own_inbox", "That is you. Make the change yourself.");
    if (isAmongNotes(recipient.path))
      throw new RemoraError("out_of_reach", `${recipient.path} cannot be changed: ${SHARED_NOTES}.`);
    store.db.durably(() => {
      store.events.deliver(recipient.id, letter({ id: this.agent.id, name: selectorOf(this.agent) }, message));
      store.memory.introduce(this.agent.id, recipient.id);
    });
    const when = this.#scope.wake(recipient)
      ? "It acts when your turn ends. Do not wait for it."
      : "It stays in its inbox for now.";
    return `Sent to ${labelOf(recipient)}. ${when}`;
  }

  async read(name: string): Promise<{ row: CodeAgent; source: string; notes: Note[] }> {
    // What this request has made is in no index yet.
    const drafted = await this.#scope.workspace.agents();
    const row = drafted.find((agent) => selectorOf(agent) === name) ?? (await this.#resolve(name));
    const source = sourceIn(await this.#scope.workspace.viewFor(row), row.id) ?? "";
    return { row, source, notes: this.#scope.store.notesOf(row) };
  }

  find(query: string): CodeAgent[] {
    return this.#scope.store.agents.find(query, { unread: false, limit: 15, offset: 0 }).rows;
  }

  remember(text: string, id: string | undefined): string {
    const { notes } = this.#scope.store;
    // A shared note is a file of the project, and no turn writes one.
    const own = notes.of(this.agent);
    const isBlank = text.trim() === "";
    const existing = own.find((note) => note.id === id);
    const owner = { ...this.agent, bodyHash: this.#bodyHash };
    if (existing && isBlank) notes.delete(existing.id);
    else if (existing) this.#noted.add(notes.edit(existing.id, text, owner).id);
    else if (isBlank) throw new RemoraError("unknown_note", "The note is empty, and its id is not one of yours.");
    else if (!own.some((note) => note.text === text)) this.#noted.add(notes.add(owner, { text, author: "agent" }).id);
    return isBlank ? "Deleted." : "Noted.";
  }

  ask(question: string): void {
    this.question = question;
  }

  #renewNotes(): void {
    const { notes } = this.#scope.store;
    const owner = { ...this.agent, bodyHash: this.#bodyHash };
    for (const { id, stale } of notes.of(owner)) if (stale && this.#noted.has(id)) notes.confirm(id, owner);
  }

  /** Models name agents loosely, so a bare name will do where it is plain which one is meant. */
  async #resolve(name: string): Promise<CodeAgent> {
    const { agents } = await this.#scope.workspace.viewFor(this.agent);
    const parentId = agents.find(({ id }) => id === this.agent.id)?.parentId;
    if (name === "parent" && !parentId) throw new RemoraError("unknown_agent", "A file has no parent.");
    const named = (row: CodeAgent): boolean => row.type !== "import" && [row.name, row.qualifiedName].includes(name);
    const near = [
      () => agents.filter(({ id, type }) => (name === "parent" ? id === parentId : name === "file" && type === "file")),
      () => agents.filter((row) => named(row) || selectorOf(row) === name),
      () => (name.includes("::") ? [] : this.find(name).filter(named)),
    ];
    for (const candidates of near) {
      const [only, ...others] = candidates();
      if (only && others.length === 0) return only;
    }
    const found = await this.#scope.find(name);
    if (found.orphaned !== null) throw new RemoraError("orphaned", `${selectorOf(found)} is no longer in the code.`);
    return found;
  }
}
