import { editingOf } from "../analysis/languages/index.ts";
import type { Bench, Broken, Mended } from "../analysis/mend/bench.ts";
import { mendExportLists } from "../analysis/mend/export-lists.ts";
import { mendKeywords } from "../analysis/mend/keywords.ts";
import { mendMoves } from "../analysis/mend/moves.ts";
import { mendRenames } from "../analysis/mend/renames.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Outlook } from "./forecast.ts";
import type { Workspace } from "./workspace.ts";

/** One fix can show the next, as an override's does the calls of it. What is left after this many goes to turns. */
const MAX_ROUNDS = 20;

/** Carries out renames and moves in a workspace, with no model. Gives the outlook before and after, and the number of fixes. */
export async function mendMechanically(
  { workspace, parser, signal }: { workspace: Workspace; parser: SourceParser; signal: AbortSignal | undefined },
  judge: () => Promise<Outlook>,
): Promise<{ before: Outlook; after: Outlook; fixes: number }> {
  const before = await judge();
  let after = before;
  let fixes = 0;
  const seen: Broken[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    signal?.throwIfAborted();
    const bench: Bench = {
      snapshot: after.snapshot,
      parser,
      editingOf,
      view: (path) => workspace.view(path),
      viewOf: (path, text) => workspace.viewOf(path, text),
    };
    const broken = after.broken.filter(({ isEcho }) => !isEcho);
    seen.push(...broken);
    let mended: Mended[] = await mendExportLists(seen, bench);
    for (const mend of [mendRenames, mendKeywords, mendMoves])
      if (mended.length === 0) mended = await mend(broken, bench);
    if (mended.length === 0) break;
    for (const { file, users } of mended) {
      await workspace.put(file, users);
      fixes += users.length;
    }
    after = await judge();
  }
  return { before, after, fixes };
}
