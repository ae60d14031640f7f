import { identify } from "../analysis/identity/identify.ts";
import { editingOf } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Construct } from "../analysis/model/construct.ts";
import { type EditTarget, insertInto, type Rewrite } from "../analysis/rewrite/index.ts";
import type { Session } from "../buffers/session.ts";
import type { View } from "../buffers/view.ts";
import type { Context } from "../context.ts";
import { Gate } from "../gate.ts";
import type { FileChange } from "../store/proposal-table.ts";

interface Draft {
  base: string;
  view: View;
  /** The agents whose edits it holds, each with the name that it had. */
  authors: Map<string, string | undefined>;
}

/** A copy-on-write picture of the project, shared by the turns of one request. Nothing in it reaches the disk. */
export class Workspace {
  readonly #context: Context;
  readonly #session: Session;
  readonly #drafts = new Map<string, Promise<Draft>>();
  readonly #edits = new Gate();

  constructor(context: Context, session: Session) {
    this.#context = context;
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
      const { parser } = this.#context;
      const editing = await editingOf(path);
      const result = await rewrite({ parser, editing, path, text, parsed, index });
      if ("refusal" in result) return result;
      let view = this.#follow(draft.view, result, index);
      if (result.imports?.length) {
        const added = await insertInto({ ...view, parser, editing, index: 0, source: result.imports.join("\n") });
        if ("refusal" in added) return added;
        view = this.#follow(view, added, 0);
      }
      if (view.text !== text && !draft.authors.has(author.id))
        draft.authors.set(author.id, agents[index]?.qualifiedName);
      draft.view = view;
      return result;
    });
  }

  async changes(): Promise<FileChange[]> {
    const drafts = await Promise.allSettled(this.#drafts.values());
    return drafts.flatMap((draft) => {
      if (draft.status === "rejected" || draft.value.view.text === draft.value.base) return [];
      const { base, view, authors } = draft.value;
      const credits = [...authors].map(([id, formerName]) => {
        const { qualifiedName = "", ownHash = 0 } = view.agents.find((agent) => agent.id === id) ?? {};
        return { id, qualifiedName, ownHash, formerName };
      });
      return { path: view.path, base, content: view.text, credits };
    });
  }

  #draft(path: string): Promise<Draft> {
    const draft =
      this.#drafts.get(path) ??
      this.#session.view(path).then((view) => ({ base: view.text, view, authors: new Map() }));
    this.#drafts.set(path, draft);
    return draft;
  }

  /** The author is still itself under a new name: it is the construct that has come in its place. */
  #follow(before: View, { text, parsed }: Pick<View, "text" | "parsed">, index: number): View {
    const { store } = this.#context;
    const [author, heir] = [before.agents[index], heirOf(before, { text, parsed }, index)];
    const credits = author && heir?.type === author.type ? [{ ...heir, id: author.id }] : [];
    const agents = identify(before.path, parsed.constructs, {
      known: before.agents,
      credits,
      newId: store.newAgentId,
      born: store.now(),
    });
    return { path: before.path, text, parsed, agents };
  }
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
