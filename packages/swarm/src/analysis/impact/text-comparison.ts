// Makes snapshots of two sets of texts. Only the files that differ are parsed at first, and the rest when asked for.
import { errorCode, errorMessage } from "@remora/protocol";
import { groupBy, kindOf } from "../identity/likeness.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import type { Outline } from "../model/facts.ts";
import type { Languages } from "../model/language.ts";
import { folderOf } from "../model/paths.ts";
import type { ResolvableLanguage } from "../resolve/module-rules.ts";
import type { ParsedFile, SourceParser } from "../syntax/parser.ts";
import { pairUp, withIds } from "./pair-up.ts";
import { SiteFinder } from "./sites.ts";
import type { Comparison, CurrentSnapshot, FileFacts, Snapshot, Unchecked } from "./snapshot.ts";
import { type FileText, mayBeCode, reasonUnread, TextSearch, type Texts } from "./text-search.ts";

export interface TextPair {
  before: Texts;
  after: Texts;
  /** Every path that may differ. */
  touched: string[];
}

export interface Tools {
  languages: Languages<ResolvableLanguage>;
  parser: SourceParser;
  /** The facts of a file that is the same on both sides, if an index has them. */
  known?(path: string): FileFacts | undefined;
  /** Its outline alone, which is all that is needed of most files. */
  knownOutline?(path: string): Outline | undefined;
}

export interface TextComparison extends Comparison {
  /** What could not be read so far. It grows as the snapshots are searched. */
  unread(): Unchecked[];
}

export async function compareTexts(pair: TextPair, tools: Tools): Promise<TextComparison> {
  const { languages } = tools;
  const search: TextSearch = new TextSearch(pair.after, languages, (...where) => oldFinder.moduleOf(...where));
  const reader = new FactReader(search, tools);
  const configs = pair.after.paths.filter((path) => languages.configKind(path));
  const touched = pair.touched.filter((path) => languages.of(path) || languages.configKind(path) || mayBeCode(path));
  const [oldTexts, newTexts, configTexts] = await Promise.all([
    pair.before.read(touched),
    search.read(touched),
    search.read(configs),
  ]);
  const differing = touched
    .map((path, at) => ({ path, before: oldTexts[at], after: newTexts[at] }))
    .filter(
      ({ before, after }) =>
        before?.text !== after?.text || before?.skipped !== after?.skipped || after?.text === undefined,
    );

  const sources = differing.filter(({ path, before, after }) => languages.of(path, (after ?? before)?.text));
  for (const { path, before, after } of differing) {
    const file = after ?? before;
    const skipped = after?.skipped ?? before?.skipped;
    const reason = languages.of(path)?.modules ? skipped : file && reasonUnread(languages, path, file);
    if (reason) reader.unread.push({ path, reason });
  }
  const files = await reader.readDiffering(sources);

  const newConfigs = new Map(configs.map((path, at) => [path, configTexts[at]?.text]));
  const oldConfigs = new Map([...newConfigs, ...differing.map(({ path, before }) => [path, before?.text] as const)]);
  const side = (which: "before" | "after") => new Map(files.map((file) => [file.path, file[which]]));
  const before = snapshotOf(pair.before, side("before"), oldConfigs, reader, languages);
  const oldFinder: SiteFinder = new SiteFinder(before);
  const agents = new Map(files.flatMap((file) => file.after?.agents.map((agent) => [agent.id, agent] as const) ?? []));
  const newNames = renamedTypes(files, agents);
  const after: CurrentSnapshot = {
    ...snapshotOf(pair.after, side("after"), newConfigs, reader, languages),
    search: (wanted) => search.search(wanted),
    agent: (id) => agents.get(id) ?? reader.agents.get(id),
    mayHide: pair.after.mayHide ?? (async () => false),
    newNamesOf: (name) => newNames.get(name) ?? [],
    text: async (path) => (await search.read([path]))[0]?.text,
  };
  return { before, after, files, unread: () => [...reader.unread, ...search.unread] };
}

/** Parses each file once. One that is the same on both sides serves both. */
class FactReader {
  readonly unread: Unchecked[] = [];
  /** The files that are the same on both sides and have been read, and their agents. */
  readonly read = new Map<string, FileFacts | undefined>();
  readonly agents = new Map<string, CodeAgent>();
  readonly #outlines = new Map<string, Outline>();
  readonly #reading = new Map<string, Promise<FileFacts | undefined>>();

  constructor(
    private readonly texts: TextSearch,
    private readonly tools: Tools,
  ) {}

  async readDiffering(files: { path: string; before?: FileText; after?: FileText }[]): Promise<Comparison["files"]> {
    const parsed = await Promise.all(
      files.map(async ({ path, ...texts }) => {
        const [before, after] = await Promise.all([this.#parse(path, texts.before), this.#parse(path, texts.after)]);
        // A file that is there but cannot be read has lost nothing that we know of.
        const isUnreadable = (texts.after && !after) || (texts.before && !before);
        return { path, before: isUnreadable ? undefined : before && factsOf(path, before), after };
      }),
    );
    const agents = pairUp(
      parsed.map(({ path, before, after }) => ({ path, before: before?.agents ?? [], after: after?.constructs ?? [] })),
    );
    return parsed.map(({ path, before, after }, at) => ({
      path,
      before,
      after: after && factsOf(path, after, agents[at]),
    }));
  }

  /** A promise only if the file must be read first. */
  outlineOf(path: string): Outline | Promise<unknown> {
    const known = this.#outlines.get(path) ?? this.tools.knownOutline?.(path);
    if (known) this.#outlines.set(path, known);
    return known ?? this.readUnchanged(path);
  }

  readUnchanged(path: string): Promise<FileFacts | undefined> {
    const reading = this.#reading.get(path) ?? this.#readUnchanged(path);
    this.#reading.set(path, reading);
    return reading;
  }

  async #readUnchanged(path: string): Promise<FileFacts | undefined> {
    const known = this.tools.known?.(path);
    const parsed = known ? undefined : await this.#parse(path, (await this.texts.read([path]))[0]);
    const facts = known ?? (parsed && factsOf(path, parsed));
    for (const agent of facts?.agents ?? []) this.agents.set(agent.id, agent);
    this.read.set(path, facts);
    return facts;
  }

  async #parse(path: string, file: FileText | undefined): Promise<ParsedFile | undefined> {
    if (!file || file.skipped !== undefined) return undefined;
    try {
      return await this.tools.parser.parse(path, file.text);
    } catch (error) {
      if (errorCode(error) === "parser_unavailable") throw error;
      this.unread.push({ path, reason: errorMessage(error) });
      return undefined;
    }
  }
}

export function factsOf(path: string, parsed: ParsedFile, agents = withIds(path, parsed.constructs)): FileFacts {
  const { outline, references, firstErrorLine = null } = parsed;
  return { path, agents, outline, references, errorLine: firstErrorLine };
}

function snapshotOf(
  texts: Texts,
  own: Map<string, FileFacts | undefined>,
  configs: Map<string, string | undefined>,
  reader: FactReader,
  languages: Tools["languages"],
): Snapshot {
  const sources = new Set(texts.paths.filter((path) => languages.of(path)?.modules));
  const folders = groupBy(sources, folderOf);
  const isAtHand = (path: string): boolean => own.has(path) || !sources.has(path) || reader.read.has(path);
  const atHand = (path: string) =>
    own.has(path) ? own.get(path) : sources.has(path) ? reader.read.get(path) : undefined;
  return {
    languages,
    rootName: texts.rootName,
    paths: () => texts.paths.filter((path) => sources.has(path) || languages.configKind(path)),
    filesIn: (folder) => folders.get(folder) ?? [],
    readFile: (path) => configs.get(path),
    file: async (path) => (isAtHand(path) ? atHand(path) : reader.readUnchanged(path)),
    outline: (path) => (isAtHand(path) ? atHand(path)?.outline : reader.outlineOf(path)),
  };
}

function renamedTypes(files: Comparison["files"], now: Map<string, CodeAgent>): Map<string, string[]> {
  const types = files.flatMap(({ before }) => before?.agents ?? []).filter((agent) => kindOf(agent) !== "function");
  const byName = groupBy(types, ({ name }) => name);
  return new Map([...byName].map(([name, agents]) => [name, agents.flatMap(({ id }) => now.get(id)?.name ?? [])]));
}
