import { errorMessage } from "@remora/protocol";
import type { CodeReport } from "@remora/protocol/internal";
import { groupBy } from "../analysis/identity/likeness.ts";
import { compare } from "../analysis/impact/compare.ts";
import { compareDrafts, withDrafts } from "../analysis/impact/drafts.ts";
import { distinct, type Impact, impact } from "../analysis/impact/impact.ts";
import { describeBreak } from "../analysis/impact/report.ts";
import type { CurrentSnapshot, Unchecked } from "../analysis/impact/snapshot.ts";
import { usesOf } from "../analysis/impact/users.ts";
import { editingOf } from "../analysis/languages/index.ts";
import { findLeftovers, renamedIn } from "../analysis/mend/leftovers.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { splitLines } from "../analysis/text/hunks.ts";
import { normaliseText } from "../analysis/text/text-format.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import type { Indexer } from "../indexing/indexer.ts";
import { IndexSnapshot } from "../mail/index-snapshot.ts";
import type { Store } from "../store/store.ts";
import type { Workspace } from "./workspace.ts";

/** A workspace, and the saved changes that its edits are meant to follow. */
export interface Drafting {
  session: Session;
  workspace: Workspace;
  /** The ids of what changed, as suspects know them. */
  follows: string[];
}

export interface Outlook extends Impact {
  /** The project with the edits in it. */
  snapshot: CurrentSnapshot;
  /** Where a name that was renamed is still spelled, in code that cannot be resolved. */
  leftovers(): Promise<Unchecked[]>;
}

export interface Caller {
  user: CodeAgent;
  line: number;
  /** Of that line. */
  text: string;
  certain: boolean;
}

/** Asks the analyser what would be broken if a workspace's edits were accepted. */
export class Forecast {
  constructor(private readonly needs: { store: Store; checkout: Checkout; indexer: Indexer }) {}

  /** Gives a function that judges the workspace as it is by then. The rest of the project is read only once. */
  async judgeOf({ session, workspace, follows }: Drafting): Promise<() => Promise<Outlook>> {
    const { store } = this.needs;
    const index = await this.#index();
    const below = withDrafts(index, await session.unsavedViews());
    const followed = new Set(follows);
    const open = followed.size > 0 ? store.suspects.all().filter(({ knew }) => followed.has(knew.id)) : [];
    return async () => {
      const comparison = compareDrafts(below, await workspace.edits());
      const { broken, unchecked } = await impact(compare(comparison), comparison, open);
      const snapshot = comparison.after;
      const leftovers = () =>
        findLeftovers(renamedIn(comparison, open), broken, {
          snapshot,
          editingOf,
          view: (path) => workspace.view(path),
        });
      return { broken, unchecked: distinct([...unchecked, ...index.unread]), snapshot, leftovers };
    };
  }

  /** As the protocol has it. An edit is worth more than its verdict, so a failure is only reported. */
  async report(drafting: Drafting | Promise<Drafting>): Promise<Pick<CodeReport, "broken" | "unchecked">> {
    try {
      const judge = await this.judgeOf(await drafting);
      const { broken, unchecked, leftovers } = await judge();
      return { broken: broken.map(describeBreak), unchecked: [...unchecked, ...(await leftovers())] };
    } catch (error) {
      return { broken: [], unchecked: [{ path: ".", reason: errorMessage(error) }] };
    }
  }

  /** The lines that use an agent once the edits are in, tests last. Those that a rename has left behind count too. */
  async callersOf({ session, workspace }: Omit<Drafting, "follows">, { id, path }: CodeAgent): Promise<Caller[]> {
    await workspace.view(path);
    const below = withDrafts(await this.#index(), await session.unsavedViews());
    const { before, after, files } = compareDrafts(below, await workspace.edits());
    const [then, now] = await Promise.all(
      [before, after].map(async (side) => (await side.file(path))?.agents.find((agent) => agent.id === id)),
    );
    const edited = new Set(files.map((file) => file.path));
    const former = then && then.name !== now?.name ? await usesOf(then, before) : [];
    const uses = [
      ...former.filter(({ site }) => !edited.has(site.user.path)),
      ...(now ? await usesOf(now, after) : []),
    ];
    const callers = new Map<string, Caller>();
    for (const [usedIn, found] of groupBy(uses, ({ site }) => site.user.path)) {
      const lines = splitLines(normaliseText((await after.text(usedIn)) ?? ""));
      for (const { site, certain } of found) {
        const { user, line } = site;
        if (user.id === id || (user.type === "import" && now?.type !== "file")) continue;
        callers.set(`${usedIn}:${line}`, { user, line, certain, text: lines[line - 1] ?? "" });
      }
    }
    return [...callers.values()].sort(
      (a, b) =>
        Number(a.user.isTest) - Number(b.user.isTest) || a.user.path.localeCompare(b.user.path) || a.line - b.line,
    );
  }

  async #index(): Promise<IndexSnapshot> {
    const { store, checkout, indexer } = this.needs;
    return new IndexSnapshot(store, checkout, { listing: await indexer.listing(), read: (path) => indexer.open(path) });
  }
}
