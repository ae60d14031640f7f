import type { Note } from "@remora/protocol";
import { languageOf } from "../analysis/languages/index.ts";
import type { Construct } from "../analysis/model/construct.ts";
import { parseSelector } from "../analysis/model/selector.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { isStale, type StoredNote } from "../store/notes.ts";
import { textOnDisk } from "./own-changes.ts";

/**
 * Those of `notes` whose construct is in one of these files, judged by the text on disk. The index is not asked,
 * since there may be none, and an edit that was just made has not reached it.
 */
export async function notesIn(
  paths: string[],
  notes: (StoredNote & { selectors: string[] })[],
  checkout: Checkout,
  parser: SourceParser,
): Promise<Note[]> {
  const parsed = new Map<string, Construct[]>();
  async function constructsOf(path: string): Promise<Construct[]> {
    const text = !parsed.has(path) && languageOf(path) && textOnDisk(checkout, path);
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
