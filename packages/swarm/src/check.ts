// The analyser with no host and no index. For Remora's own apps: it is not published, and loads no SQLite.
import type { CodeChange, CodeReport } from "@remora/protocol/internal";
import { report } from "./analysis/impact/report.ts";
import { Checkout } from "./files/checkout.ts";
import { createLazyParser } from "./files/lazy-parser.ts";
import { linksTo } from "./files/links.ts";
import { languagesWith, type OwnLanguages } from "./files/own-languages.ts";
import { type RangeRequest, resolveRange } from "./files/revision-range.ts";
import { pairOf } from "./files/revisions.ts";

export interface CheckRequest extends RangeRequest {
  /** The top of a checkout. */
  root: string;
  env: NodeJS.ProcessEnv;
  ownLanguages?: OwnLanguages;
}

/** What changed between two revisions, and what that broke. It leaves nothing in the repository. */
export async function checkRevisions({ root, env, ownLanguages, ...range }: CheckRequest): Promise<CodeReport> {
  const checkout = new Checkout(root, env, { keepsIndexFile: range.staged });
  const { unchecked, links, ...pair } = await pairOf(checkout, ...(await resolveRange(checkout, range)));
  const languages = languagesWith(ownLanguages);
  const found = await report(pair, { languages, parser: createLazyParser(() => undefined, languages) });
  const changed = found.changes.filter(mayConcernUsers).map(({ path }) => path);
  const named = new Set(found.unchecked.map(({ path }) => path));
  const secondNames = linksTo(links, changed).filter(({ path }) => !named.has(path));
  return { ...found, unchecked: [...unchecked, ...secondNames, ...found.unchecked] };
}

/** Neither something new nor a function's body does. */
function mayConcernUsers({ change, node_type, new_signature }: CodeChange): boolean {
  const isFunction = node_type === "function" || node_type === "method";
  return change === "modified" ? !isFunction || new_signature !== undefined : change !== "added";
}
