import { errorMessage } from "@remora/protocol";
import type { CodeReport } from "@remora/protocol/internal";
import { compare } from "../analysis/impact/compare.ts";
import { compareDrafts, withDrafts } from "../analysis/impact/drafts.ts";
import { distinct, type Impact, impact } from "../analysis/impact/impact.ts";
import { describeBreak } from "../analysis/impact/report.ts";
import type { CurrentSnapshot, Unchecked } from "../analysis/impact/snapshot.ts";
import { editingOf } from "../analysis/languages/index.ts";
import { findLeftovers, renamedIn } from "../analysis/mend/leftovers.ts";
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

/** Asks the analyser what would be broken if a workspace's edits were accepted. */
export class Forecast {
  constructor(private readonly needs: { store: Store; checkout: Checkout; indexer: Indexer }) {}

  /** Gives a function that judges the workspace as it is by then. The rest of the project is read only once. */
  async judgeOf({ session, workspace, follows }: Drafting): Promise<() => Promise<Outlook>> {
    const { store, checkout, indexer } = this.needs;
    const listing = await indexer.listing();
    const index = new IndexSnapshot(store, checkout, { listing, read: (path) => indexer.open(path) });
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
}
