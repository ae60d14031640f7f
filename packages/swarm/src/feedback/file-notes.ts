// The notes of some files, judged by the text on disk: there may be no index, and an edit that was just made has not reached one.
import type { Note } from "@remora/protocol";
import { type Candidate, mayBeAmong, type Search } from "../analysis/identity/anchor.ts";
import { Placing } from "../analysis/identity/placing.ts";
import { languageOf } from "../analysis/languages/index.ts";
import { parseSelector } from "../analysis/model/selector.ts";
import type { Checkout } from "../files/checkout.ts";
import { itemsOf } from "../files/git.ts";
import type { NoteFolder, SharedNote } from "../files/note-folder.ts";
import { isStale, readNotesOf } from "../store/notes.ts";
import { describeShared } from "../store/shared-notes.ts";
import type { CodeSource } from "./own-breaks.ts";
import { textOnDisk } from "./own-changes.ts";

/** With no index, a note whose names are in more files than this is followed only to its very code. */
const MAX_FILES_SEARCHED = 60;

interface Sources {
  checkout: Checkout;
  code: CodeSource;
  notesPath: string | undefined;
  folder: NoteFolder;
}

type IsWanted = (note: { id: string; text: string }) => boolean;

/** The wanted notes whose construct is in one of these files. Private ones come first, so that no clone can crowd them out. */
export async function notesIn(paths: string[], sources: Sources, isWanted: IsWanted): Promise<Note[]> {
  const files = new ParsedFiles(sources);
  const own = sources.notesPath ? readNotesOf(sources.notesPath, paths).filter(isWanted) : [];
  const found: Note[] = [];
  for (const { selectors, code, ...note } of own) {
    for (const selector of selectors) {
      const { path, name = "" } = parseSelector(selector);
      const construct = (await files.read([path])).find(({ qualifiedName }) => qualifiedName === name);
      if (!construct) continue;
      if (paths.includes(path)) found.push({ ...note, selector, stale: isStale(code, construct), shared: false });
      break;
    }
  }
  const shared = sources.folder.read().notes.filter(isWanted);
  return shared.length === 0 ? found : [...found, ...(await sharedIn(paths, shared, files, sources))];
}

async function sharedIn(paths: string[], notes: SharedNote[], files: ParsedFiles, sources: Sources): Promise<Note[]> {
  const near = await files.read(paths);
  const likely = notes.map(({ anchor }) => anchor).filter((anchor) => mayBeAmong(anchor, near));
  await files.read(likely.map(({ path }) => path));
  const placing = new Placing(likely, (path) => files.known.get(path), near);
  const { search } = placing;
  const found = search && (sources.code.matching?.(search) ?? (await searchDisk(search, files, sources)));
  const places = placing.finish(found && [...near, ...found.filter(({ path }) => !paths.includes(path))]);
  return notes.flatMap((note) => {
    const owner = places.get(note.anchor);
    return owner && paths.includes(owner.path) ? describeShared(note, owner) : [];
  });
}

/** The constructs of the files that have or spell one of the names. Undefined if those are too many to parse. */
async function searchDisk({ names }: Search, files: ParsedFiles, sources: Sources): Promise<Candidate[] | undefined> {
  const { checkout, code } = sources;
  if (!checkout.gitDir) return undefined;
  const words = names.flatMap((name) => ["-e", name]);
  const spelling = itemsOf(await checkout.git(["grep", "-z", "-l", "-I", "-F", "-w", "--untracked", ...words]));
  const named = (await code.paths()).filter((path) => names.includes(path.slice(path.lastIndexOf("/") + 1)));
  const paths = [
    ...new Set([...spelling.filter((path) => languageOf(path) && !path.startsWith(".remora/")), ...named]),
  ];
  return paths.length > MAX_FILES_SEARCHED ? undefined : files.read(paths);
}

class ParsedFiles {
  /** None for a file that is gone, and undefined for one that cannot be read. */
  readonly known = new Map<string, Candidate[] | undefined>();

  constructor(private readonly sources: Sources) {}

  async read(paths: string[]): Promise<Candidate[]> {
    for (const path of paths) if (!this.known.has(path)) this.known.set(path, await this.#constructsOf(path));
    return paths.flatMap((path) => this.known.get(path) ?? []);
  }

  async #constructsOf(path: string): Promise<Candidate[] | undefined> {
    const { checkout, code } = this.sources;
    const indexed = code.known?.(path);
    if (indexed) return indexed.agents;
    const text = textOnDisk(checkout, path);
    if (typeof text !== "string") return text === null ? [] : undefined;
    return (await code.parser.parse(path, text)).constructs.map((construct) => ({ ...construct, path }));
  }
}
