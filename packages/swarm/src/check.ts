// The analyser with no host and no index. For Remora's own apps: it is not published, and loads no SQLite.
import type { CodeReport } from "@remora/protocol/internal";
import { report } from "./analysis/impact/report.ts";
import { LANGUAGES } from "./analysis/languages/index.ts";
import { Checkout } from "./files/checkout.ts";
import { createLazyParser } from "./files/lazy-parser.ts";
import { type RangeRequest, resolveRange } from "./files/revision-range.ts";
import { pairOf } from "./files/revisions.ts";

export interface CheckRequest extends RangeRequest {
  /** The top of a checkout. */
  root: string;
  env: NodeJS.ProcessEnv;
}

/** What changed between two revisions, and what that broke. It leaves nothing in the repository. */
export async function checkRevisions({ root, env, ...range }: CheckRequest): Promise<CodeReport> {
  const checkout = new Checkout(root, env, { keepsIndexFile: range.staged });
  const { unchecked, ...pair } = await pairOf(checkout, ...(await resolveRange(checkout, range)));
  const found = await report(pair, { languages: LANGUAGES, parser: createLazyParser(() => undefined) });
  return { ...found, unchecked: [...unchecked, ...found.unchecked] };
}
