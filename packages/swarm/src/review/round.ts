import { RemoraError } from "@remora/protocol";
import type { Tools } from "../analysis/impact/text-comparison.ts";
import { type ChangeList, type ListedChange, listChanges } from "../analysis/review/list-changes.ts";
import type { ChangedFile } from "../analysis/review/pieces.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import { hashOf } from "../files/source-file.ts";
import { carry, type Origin, overlaid } from "./origins.ts";

/** What there is to review at one moment: an origin's changes, less those that have been seen. */
export interface Round {
  origin: Origin;
  tools: Tools;
  list: ChangeList;
  /** By an id that holds while the change is the same, so that nobody acts on one that they have not been shown. */
  changes: Map<string, ListedChange>;
  hidesSeen: boolean;
}

/** `seen` holds, for each file, the edit from the origin's older text to the one that has been seen. */
export async function openRound(
  origin: Origin,
  { languages, parser }: Tools,
  seen: ChangedFile[] = [],
): Promise<Round> {
  const tools = { languages, parser: parsingOnce(parser) };
  const { pair } = origin;
  const relevant = seen.filter(({ path }) => pair.touched.includes(path));
  const olds = await pair.before.read(relevant.map(({ path }) => path));
  const starts: ChangedFile[] = [];
  for (const [at, edit] of relevant.entries()) {
    const start = await carry(tools.parser, edit, olds[at]?.text);
    if (start && start.text !== olds[at]?.text) starts.push({ path: edit.path, before: start.text });
  }
  const list = await listChanges({ ...pair, before: overlaid(pair.before, starts, "before") }, tools, origin.conflicts);
  const changes = new Map<string, ListedChange>();
  for (const change of list.changes) {
    const gist = JSON.stringify([change.path, change.name, change.change, list.difference.shareOf(change.pieceId)]);
    let id = hashOf(gist);
    while (changes.has(id)) id = hashOf(id);
    changes.set(id, change);
  }
  return { origin, tools, list, changes, hidesSeen: starts.length > 0 };
}

/** The edits that take these changes back, the changes, and the names of the others that must go with them. */
export async function takeOut({ list, changes, tools }: Round, ids: string[]) {
  const chosen = ids.map((id) => {
    const change = changes.get(id);
    if (change) return change;
    const file = list.unreadable.find(({ path }) => path === id);
    if (file) throw new RemoraError("file_skipped", `${file.path} cannot be reverted here: ${file.reason}.`);
    throw new RemoraError("outdated", "That has changed again since it was listed, so nothing was done.");
  });
  const pieceIds = chosen.map(({ pieceId }) => pieceId);
  const edits = list.difference.without(pieceIds);
  for (const { path, before, after } of edits) {
    const oldest = list.files.find((file) => file.path === path)?.before;
    const faults = (text = "") => tools.parser.parse(path, text).then(({ errors, gaps }) => errors + gaps.length);
    const isPartial = tools.languages.of(path, after) && after !== undefined && after !== oldest;
    if (isPartial && (await faults(after)) > (await faults(before)) + (await faults(oldest))) {
      const message = `${path} would not parse without that change alone, so nothing was done.`;
      throw new RemoraError("inseparable", `${message} Take out the change that needs it first, or the whole file.`);
    }
  }
  const all = list.difference.withDependents(pieceIds);
  const along = list.changes.filter((change) => all.has(change.pieceId) && !chosen.includes(change));
  return { edits, chosen, along: along.map(({ name }) => name) };
}

/** A round compares its files more than once. */
function parsingOnce(parser: SourceParser): SourceParser {
  const results = new Map<string, Promise<ParsedFile>>();
  return {
    parse(path, text) {
      const key = `${path} ${hashOf(text)}`;
      const result = results.get(key) ?? parser.parse(path, text);
      results.set(key, result);
      return result;
    },
  };
}
