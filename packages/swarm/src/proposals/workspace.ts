import { RemoraError } from "@remora/protocol";
import { type Credit, identify } from "../analysis/identity/identify.ts";
import type { DraftEdit } from "../analysis/impact/drafts.ts";
import { editingOf } from "../analysis/languages/index.ts";
import { type Edit, reversed } from "../analysis/merge/merge-edit.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Construct } from "../analysis/model/construct.ts";
import { type BodyEdit, editInExcerpt } from "../analysis/rewrite/excerpt.ts";
import { type EditTarget, insertInto, type Rewrite, shownSource } from "../analysis/rewrite/index.ts";
import { splice } from "../analysis/rewrite/lines.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Session } from "../buffers/session.ts";
import type { View } from "../buffers/view.ts";
import { Gate } from "../gate.ts";
import type { FileChange } from "../store/proposal-table.ts";
import type { Store } from "../store/store.ts";
import { mergeInto } from "./merge.ts";

interface Draft {
  base: View;
  view: View;
  /** Edits that are not in `view` yet. No two overlap. */
  waiting: BodyEdit[];
  /** The file before any turn, if it had edits by then. */
  kept?: View;
  /** The agents whose edits it holds, each with the name that it had. */
  authors: Map<string, string | undefined>;
  /** Why one of its edits may be wrong. */
  doubt?: string;
}

/** An edit of a turn that is still running. */
interface OpenEdit extends Edit {
  /** Whether its agent was no author of the file before it. */
  isFirst: boolean;
}

export interface Edited {
  isChanged: boolean;
  /** Its author's source now, as a prompt shows it. */
  source: string | undefined;
  bodyHash: number | undefined;
  notes: string[] | undefined;
  doubt?: string | undefined;
}

type Rewriter = (target: EditTarget) => Promise<Rewrite>;

const MAX_NEW_FILES = 50;
/** Below either of these, to parse the whole file at each edit costs little. */
const CROWDED = { authors: 4, agents: 30 };

/** A copy-on-write picture of the project, shared by the turns of one request. Nothing in it reaches the disk. */
export class Workspace {
  readonly #parser: SourceParser;
  readonly #ids: Pick<Store, "newAgentId" | "now">;
  readonly #session: Pick<Session, "view">;
  readonly #drafts = new Map<string, Promise<Draft>>();
  readonly #edits = new Gate();
  /** By agent, which takes one turn at a time. */
  readonly #open = new Map<string, OpenEdit[]>();
  /** By path, each new file's texts, the latest last. One has an author until that agent's turn has ended well. */
  readonly #created = new Map<string, { text: string; authorId?: string | undefined }[]>();
  #reasonToHold: string | null = null;

  constructor(parser: SourceParser, ids: Pick<Store, "newAgentId" | "now">, session: Pick<Session, "view">) {
    this.#parser = parser;
    this.#ids = ids;
    this.#session = session;
  }

  /** The first look at a file fixes the base that its edits are later rebased from. */
  async view(path: string): Promise<View> {
    return (await this.#upToDate(await this.#draft(path))).view;
  }

  /** A view that is right about one agent's source and about every head. Other bodies may lack their latest edits. */
  async viewFor({ id, path }: CodeAgent): Promise<View> {
    const draft = await this.#draft(path);
    return hasWaitingEdit(draft, id) ? this.view(path) : draft.view;
  }

  /** Applies one of an agent's edits to its own construct. `rewrite` may be asked twice. */
  edit(author: CodeAgent, rewrite: Rewriter): Promise<Edited | { refusal: string }> {
    return this.#edits.run(async () => {
      const draft = await this.#draft(author.path);
      return (await this.#editBody(draft, author, rewrite)) ?? this.#editFile(draft, author, rewrite);
    });
  }

  /** In a long file with many authors, an edit of a body waits, so that one parse serves all. Undefined for any other. */
  async #editBody(draft: Draft, { id }: CodeAgent, rewrite: Rewriter): Promise<Edited | undefined> {
    const isCrowded = draft.authors.size >= CROWDED.authors && draft.view.agents.length >= CROWDED.agents;
    const target = isCrowded && !hasWaitingEdit(draft, id) && (await this.#targetIn(draft.view, id));
    const edit = target && (await editInExcerpt(target, rewrite));
    if (!edit) return undefined;
    const isChanged = target.text.slice(...edit.span) !== edit.piece;
    if (isChanged) {
      this.#noteEdit(draft, id, splice(target.text, edit.span, edit.piece));
      draft.waiting.push(edit);
    }
    return { isChanged, source: edit.source, bodyHash: edit.bodyHash, notes: edit.notes };
  }

  /** Imports that came with the edit go to its file. */
  async #editFile(draft: Draft, { id }: CodeAgent, rewrite: Rewriter): Promise<Edited | { refusal: string }> {
    await this.#takeInWaiting(draft);
    const target = await this.#targetIn(draft.view, id);
    if (!target) return { refusal: "Your code is no longer in the file." };
    const result = await rewrite(target);
    if ("refusal" in result) return result;
    let view = this.#follow(draft.view, result, target.index);
    if (result.imports?.length) {
      const added = await insertInto({ ...target, ...view, index: 0, source: result.imports.join("\n") });
      if ("refusal" in added) return added;
      view = this.#follow(view, added, 0);
      draft.doubt ??= added.doubt;
    }
    const isChanged = view.text !== target.text;
    if (isChanged) this.#noteEdit(draft, id, view.text);
    draft.view = view;
    const isWhole = view.parsed.errors === 0 && view.parsed.gaps.length === 0;
    draft.doubt = isWhole ? undefined : (result.doubt ?? draft.doubt);
    const bodyHash = view.agents.find((agent) => agent.id === id)?.bodyHash;
    return { isChanged, source: sourceIn(view, id), bodyHash, notes: result.notes, doubt: result.doubt };
  }

  async #targetIn({ path, text, parsed, agents }: View, agentId: string): Promise<EditTarget | undefined> {
    const index = agents.findIndex(({ id }) => id === agentId);
    if (index < 0) return undefined;
    return { parser: this.#parser, editing: await editingOf(path, text), path, text, parsed, index };
  }

  #noteEdit({ view, authors }: Draft, agentId: string, content: string): void {
    const isFirst = !authors.has(agentId);
    if (isFirst) authors.set(agentId, view.agents.find(({ id }) => id === agentId)?.qualifiedName);
    const edit = { path: view.path, base: view.text, content, isFirst };
    this.#open.set(agentId, [...(this.#open.get(agentId) ?? []), edit]);
  }

  async #upToDate(draft: Draft): Promise<Draft> {
    if (draft.waiting.length > 0) await this.#edits.run(() => this.#takeInWaiting(draft));
    return draft;
  }

  async #takeInWaiting(draft: Draft): Promise<void> {
    const { view, waiting } = draft;
    if (waiting.length === 0) return;
    const inOrder = waiting.toSorted((a, b) => a.span[0] - b.span[0]);
    const pieces = inOrder.map(({ span, piece }, at) => view.text.slice(inOrder[at - 1]?.span[1], span[0]) + piece);
    const text = pieces.join("") + view.text.slice(inOrder.at(-1)?.span[1]);
    const parsed = await this.#parser.parse(view.path, text);
    draft.view = this.#follow(view, { text, parsed }, 0);
    draft.waiting = [];
    if (parsed.errors > 0) draft.doubt ??= "There may be a syntax error";
  }

  /** Makes a file that the project lacks, or makes it anew. Gives the reason if its text may be wrong. */
  create(authorId: string | undefined, path: string, text: string): Promise<string | undefined> {
    return this.#edits.run(async () => {
      const others = [...this.#created.keys()].filter((other) => other !== path);
      const refuse = (why: string) => new RemoraError("bad_path", `${path} cannot be created: ${why}.`);
      if (others.length >= MAX_NEW_FILES) throw refuse(`one request can make at most ${MAX_NEW_FILES} files`);
      const rival = others.find((other) => collide(other, path));
      if (rival) throw refuse(`the new file ${rival} is in its way`);
      const draft = await this.#newDraft(path, text);
      this.#created.set(path, [...(this.#created.get(path) ?? []), { text, authorId }]);
      this.#drafts.set(path, Promise.resolve(draft));
      return draft.doubt;
    });
  }

  /** By path, the text of each file that has been looked at or made. */
  async texts(): Promise<Map<string, string>> {
    return new Map((await this.edits()).map(({ view }) => [view.path, view.text]));
  }

  /** Starts a file from an edit that was made earlier: with its text without that edit, and with it. */
  async adopt({ path, credits }: FileChange, base: string, content: string): Promise<void> {
    const draft = await this.#draft(path);
    if (base !== draft.base.text) draft.base = await this.viewOf(path, base, credits);
    draft.view = await this.viewOf(path, content, credits);
    draft.kept = draft.view;
    for (const { id, formerName } of credits) draft.authors.set(id, formerName);
  }

  /** Takes a text from `viewOf` that no turn wrote, as an edit of these constructs. */
  async put(view: View, authors: CodeAgent[]): Promise<void> {
    const draft = await this.#draft(view.path);
    draft.view = view;
    draft.kept = view;
    for (const { id, qualifiedName } of authors) if (!draft.authors.has(id)) draft.authors.set(id, qualifiedName);
  }

  /** What a file would be with another text. */
  async viewOf(path: string, text: string, credits: Credit[] = []): Promise<View> {
    const parsed = await this.#parser.parse(path, text);
    const { agents: known } = await this.view(path);
    const evidence = { known, credits, newId: this.#ids.newAgentId, born: this.#ids.now() };
    return { path, text, parsed, agents: identify(path, parsed.constructs, evidence) };
  }

  /** Each file that has been looked at, changed or not. */
  async edits(): Promise<DraftEdit[]> {
    return (await this.#upToDateDrafts()).map(({ base, view }) => ({ base, view }));
  }

  /** Those files' agents, for their ids and names. */
  async agents(): Promise<CodeAgent[]> {
    return (await this.#allDrafts()).flatMap(({ view }) => view.agents);
  }

  /** An agent's turn has ended well, so its edits stay. */
  keep(agentId: string): void {
    this.#open.delete(agentId);
    for (const version of [...this.#created.values()].flat())
      if (version.authorId === agentId) version.authorId = undefined;
  }

  /** Takes out the edits of a turn that failed. Gives the path of a file that lost other agents' edits with them. */
  takeBack(agentId: string): Promise<string | undefined> {
    return this.#edits.run(async () => {
      await this.#takeBackFiles(agentId);
      const edits = this.#open.get(agentId) ?? [];
      this.#open.delete(agentId);
      for (const edit of edits.toReversed()) {
        const draft = await this.#draft(edit.path);
        await this.#takeInWaiting(draft);
        const { text, conflict } = await mergeInto(this.#parser, reversed(edit), draft.view.text);
        if (conflict) {
          draft.view = draft.kept ?? draft.base;
          if (!draft.kept) draft.authors.clear();
          return edit.path;
        }
        const index = draft.view.agents.findIndex(({ id }) => id === agentId);
        draft.view = this.#follow(draft.view, { text, parsed: await this.#parser.parse(edit.path, text) }, index);
        if (edit.isFirst) draft.authors.delete(agentId);
      }
      return undefined;
    });
  }

  async changes(): Promise<FileChange[]> {
    return (await this.#upToDateDrafts()).flatMap(({ base, view, authors }): FileChange | [] => {
      const change = { path: view.path, base: base.text, content: view.text };
      if (this.#created.has(view.path)) return { ...change, credits: [], whole: { is: "created" } };
      if (view.text === base.text) return [];
      const agents = new Map(view.agents.map((agent) => [agent.id, agent]));
      const credits = [...authors].map(([id, formerName]) => {
        const { qualifiedName = "", ownHash = 0 } = agents.get(id) ?? {};
        return { id, qualifiedName, ownHash, formerName };
      });
      return { ...change, credits };
    });
  }

  /** Gives `doubt` a reason that does not lie in the changes' text. */
  hold(reason: string): void {
    this.#reasonToHold = `${reason}, so the edit waits for your review.`;
  }

  /** Why a person should see the changes before they are applied, if there is a reason. */
  async doubt(): Promise<string | null> {
    for (const { doubt, view, base } of await this.#upToDateDrafts()) {
      if (doubt && view.text !== base.text) return `${doubt} in ${view.path}, so the edit waits for your review.`;
    }
    return this.#reasonToHold;
  }

  /** A new file is an edit of an empty one, so that the analyser sees it like any other. */
  async #newDraft(path: string, text: string): Promise<Draft> {
    const viewOf = async (source: string, known: CodeAgent[]): Promise<View> => {
      const parsed = await this.#parser.parse(path, source);
      const evidence = { known, newId: this.#ids.newAgentId, born: this.#ids.now() };
      return { path, text: source, parsed, agents: identify(path, parsed.constructs, evidence) };
    };
    const base = await viewOf("", []);
    const view = await viewOf(text, base.agents);
    const doubt = view.parsed.errors > 0 && { doubt: "There may be a syntax error" };
    return { base, view, kept: view, waiting: [], authors: new Map(), ...doubt };
  }

  async #takeBackFiles(agentId: string): Promise<void> {
    for (const [path, versions] of this.#created) {
      const left = versions.filter(({ authorId }) => authorId !== agentId);
      if (left.length === versions.length) continue;
      const last = left.at(-1);
      if (last) {
        this.#created.set(path, left);
        this.#drafts.set(path, Promise.resolve(await this.#newDraft(path, last.text)));
      } else {
        this.#created.delete(path);
        this.#drafts.delete(path);
      }
    }
  }

  async #allDrafts(): Promise<Draft[]> {
    const drafts = await Promise.allSettled(this.#drafts.values());
    return drafts.flatMap((draft) => (draft.status === "fulfilled" ? draft.value : []));
  }

  async #upToDateDrafts(): Promise<Draft[]> {
    return Promise.all((await this.#allDrafts()).map((draft) => this.#upToDate(draft)));
  }

  #draft(path: string): Promise<Draft> {
    const draft =
      this.#drafts.get(path) ??
      this.#session.view(path).then((view) => ({ base: view, view, waiting: [], authors: new Map() }));
    this.#drafts.set(path, draft);
    return draft;
  }

  /** The author is still itself under a new name: it is the construct that has come in its place. */
  #follow(before: View, { text, parsed }: Pick<View, "text" | "parsed">, index: number): View {
    const [author, heir] = [before.agents[index], heirOf(before, { text, parsed }, index)];
    const credits = author && heir?.type === author.type ? [{ ...heir, id: author.id }] : [];
    const agents = identify(before.path, parsed.constructs, {
      known: before.agents,
      credits,
      newId: this.#ids.newAgentId,
      born: this.#ids.now(),
    });
    return { path: before.path, text, parsed, agents };
  }
}

export function sourceIn({ agents, parsed, text }: View, id: string): string | undefined {
  const construct = parsed.constructs[agents.findIndex((agent) => agent.id === id)];
  return construct && shownSource(text, construct);
}

/** Whether an edit waits in an agent's source, or around it. */
function hasWaitingEdit({ view, waiting }: Draft, id: string): boolean {
  const construct = view.parsed.constructs[view.agents.findIndex((agent) => agent.id === id)];
  return waiting.some(({ span: [start, end] }) => construct && start < construct.end && construct.start < end);
}

/** Whether one path needs the other as a folder, or the two are one file where case is ignored, as on macOS. */
function collide(a: string, b: string): boolean {
  const [first, second] = [`${a.toLowerCase()}/`, `${b.toLowerCase()}/`];
  return first.startsWith(second) || second.startsWith(first);
}

/** Where several new constructs have come, it is the one that none of the others uses. Those are its helpers. */
function heirOf(before: View, { text, parsed }: Pick<View, "text" | "parsed">, index: number): Construct | undefined {
  const author = before.parsed.constructs[index];
  const known = new Set(before.agents.map(({ qualifiedName }) => qualifiedName));
  const fresh = parsed.constructs.filter(
    ({ parent, type, qualifiedName }) => parent === author?.parent && type === author.type && !known.has(qualifiedName),
  );
  if (fresh.length < 2) return fresh[0] ?? parsed.constructs[index];
  const words = fresh.map(({ start, end }) => new Set(text.slice(start, end).split(/[^\p{L}\p{N}_$]+/u)));
  const unused = fresh.filter(({ name }, own) => words.every((used, other) => other === own || !used.has(name)));
  return unused.length === 1 ? unused[0] : undefined;
}
