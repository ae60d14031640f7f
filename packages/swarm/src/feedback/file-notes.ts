import type { Note } from "@remora/protocol";
import type { Tools } from "../analysis/impact/text-comparison.ts";
import type { Construct } from "../analysis/model/construct.ts";
import { parseSelector } from "../analysis/model/selector.ts";
import type { Checkout } from "../files/checkout.ts";
import { isStale, type StoredNote } from "../store/notes.ts";
import { textOnDisk } from "./own-changes.ts";

type Anchor = Pick<Construct, "qualifiedName" | "bodyHash">;

/**
 * Those of `notes` whose construct is in one of these files, judged by the text on disk. They are found by
 * selector, since there may be no index, and an edit that was just made has not reached one.
 */
export async function notesIn(
  paths: string[],
  notes: (StoredNote & { selectors: string[] })[],
  checkout: Checkout,
  { parser, known }: Tools,
): Promise<Note[]> {
  const parsed = new Map<string, Anchor[]>();
  async function constructsOf(path: string): Promise<Anchor[]> {
    const indexed = !parsed.has(path) && known?.(path);
    if (indexed) parsed.set(path, indexed.agents);
    const text = !parsed.has(path) && textOnDisk(checkout, path);
    if (typeof text === "string") parsed.set(path, (await parser.parse(path, text)).constructs);
    return parsed.get(path) ?? [];
  }

  const found: Note[] = [];
  for (const { selectors, code, ...note } of notes) {
    for (const selector of selectors) {
      const { path, name = "" } = parseSelector(selector);
      const construct = (await constructsOf(path)).find(({ qualifiedName }) => qualifiedName === name);
      if (!construct) continue;
      if (paths.includes(path)) found.push({ ...note, selector, stale: isStale(code, { ...construct, path }) });
      break;
    }
  }
  return found;
}
