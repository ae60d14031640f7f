import { RemoraError } from "@remora/protocol";
import { type Credit, identify } from "../analysis/identity/identify.ts";
import type { DraftEdit } from "../analysis/impact/drafts.ts";
import { editingOf } from "../analysis/languages/index.ts";
import { type Edit, reversed } from "../analysis/merge/merge-edit.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Construct } from "../analysis/model/construct.ts";
import { type EditTarget, insertInto, type Rewrite } from "../analysis/rewrite/index.ts";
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

const MAX_NEW_FILES = 50;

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
    return (await this.#draft(path)).view;
  }

  /** Applies one of an agent's edits to its own construct. Imports that came with the edit go to its file. */
  edit(author: CodeAgent, rewrite: (target: EditTarget) => Promise<Rewrite>): Promise<Rewrite> {
    return this.#edits.run(async () => {
      const draft = await this.#draft(author.path);
      const { path, text, parsed, agents } = draft.view;
      const index = agents.findIndex(({ id }) => id === author.id);
      if (index < 0) return { refusal: "Your code is no longer in the file." };
      const parser = this.#parser;
      const editing = await editingOf(path, text);
      const result = await rewrite({ parser, editing, path, text, parsed, index });
      if ("refusal" in result) return result;
      let view = this.#follow(draft.view, result, index);
      if (result.imports?.length) {
        const added = await insertInto({ ...view, parser, editing, index: 0, source: result.imports.join("\n") });
        if ("refusal" in added) return added;
        view = this.#follow(view, added, 0);
        draft.doubt ??= added.doubt;
      }
      if (view.text !== text) {
        const isFirst = !draft.authors.has(author.id);
        if (isFirst) draft.authors.set(author.id, agents[index]?.qualifiedName);
        this.#open.set(author.id, [
          ...(this.#open.get(author.id) ?? []),
          { path, base: text, content: view.text, isFirst },
        ]);
      }
      draft.view = view;
      const isWhole = view.parsed.errors === 0 && view.parsed.gaps.length === 0;
      draft.doubt = isWhole ? undefined : (result.doubt ?? draft.doubt);
      return result;
    });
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
    const drafts = await Promise.allSettled(this.#drafts.values());
    return drafts.flatMap((draft) => (draft.status === "fulfilled" ? { ...draft.value } : []));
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
    const drafts = await Promise.allSettled(this.#drafts.values());
    return drafts.flatMap((draft): FileChange | [] => {
      if (draft.status === "rejected") return [];
      const { base, view, authors } = draft.value;
      const change = { path: view.path, base: base.text, content: view.text };
      if (this.#created.has(view.path)) return { ...change, credits: [], whole: { is: "created" } };
      if (view.text === base.text) return [];
      const credits = [...authors].map(([id, formerName]) => {
        const { qualifiedName = "", ownHash = 0 } = view.agents.find((agent) => agent.id === id) ?? {};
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
    for (const draft of await Promise.allSettled(this.#drafts.values())) {
      if (draft.status === "rejected") continue;
      const { doubt, view, base } = draft.value;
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
    return { base, view, kept: view, authors: new Map(), ...doubt };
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

  #draft(path: string): Promise<Draft> {
    const draft =
      this.#drafts.get(path) ?? this.#session.view(path).then((view) => ({ base: view, view, authors: new Map() }));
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
