import { basename } from "node:path";
import { groupBy } from "../analysis/identity/likeness.ts";
import { SiteFinder } from "../analysis/impact/sites.ts";
import type {
  Comparison,
  CurrentSnapshot,
  FileFacts,
  Search,
  Snapshot,
  Unchecked,
} from "../analysis/impact/snapshot.ts";
import { TextSearch } from "../analysis/impact/text-search.ts";
import { isResolverConfig, LANGUAGES, readsReferences } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Outline } from "../analysis/model/facts.ts";
import { folderOf } from "../analysis/model/paths.ts";
import { anyWord } from "../analysis/text/words.ts";
import { pace } from "../breathe.ts";
import { type Checkout, readOrNot } from "../files/checkout.ts";
import { mayHide } from "../files/hidden-files.ts";
import { diskTexts } from "../files/revisions.ts";
import { Gate } from "../gate.ts";
import type { Store } from "../store/store.ts";

/** The longest that reading the index keeps the main thread from requests, give or take one file. */
const SLICE_MS = 4;

/** Where the users of a changed name are looked for. */
export type Reach =
  /** The graph is whole, and says that only these files can be concerned. */
  | { among: string[] }
  /** In the text of every file. `read` takes in one that the first index has not come to yet. */
  | { listing: string[]; read(path: string): Promise<unknown> };

/** The live index as a snapshot. It remembers what it has read, so make a new one after a commit. */
export class IndexSnapshot implements CurrentSnapshot {
  readonly languages = LANGUAGES;
  readonly rootName: string;
  readonly #files = new Map<string, FileFacts | undefined>();
  readonly #outlines = new Map<string, Outline | undefined>();
  readonly #agents = new Map<string, CodeAgent | undefined>();
  /** By path, the files that the first index has been asked for. True once they are in. */
  readonly #fetched = new Map<string, Promise<unknown> | true>();
  readonly #folders: Map<string, string[]> | undefined;
  readonly #reads = new Gate();
  #textSearch: TextSearch | undefined;
  readonly giveWay = pace(SLICE_MS);

  constructor(
    private readonly store: Store,
    private readonly checkout: Checkout,
    private readonly reach: Reach,
  ) {
    this.rootName = basename(checkout.root);
    if ("listing" in reach) this.#folders = groupBy(reach.listing.filter(readsReferences), folderOf);
  }

  /** The files that a search of their text has met, and that cannot be parsed. */
  get unread(): Unchecked[] {
    return this.#textSearch?.unread ?? [];
  }

  paths(): string[] {
    const { files } = this.store;
    if ("listing" in this.reach)
      return this.reach.listing.filter((path) => readsReferences(path) || isResolverConfig(path));
    return [...files.paths().filter(readsReferences), ...files.resolverConfigs()];
  }

  filesIn(folder: string): string[] {
    if (!this.#folders) return this.store.files.presentIn(folder).filter(readsReferences);
    // Git goes on listing a file that has been deleted.
    return (this.#folders.get(folder) ?? []).filter((path) => this.checkout.has(path));
  }

  readFile(path: string): string | undefined {
    return readOrNot(this.checkout.absolute(path));
  }

  outline(path: string): Outline | undefined | Promise<unknown> {
    if (this.#outlines.has(path)) return this.#outlines.get(path);
    if (!readsReferences(path)) return undefined;
    const fetching = this.#fetch(path);
    if (fetching) return fetching;
    return this.#outlines.set(path, this.store.files.parsedOutline(path)).get(path);
  }

  async file(path: string): Promise<FileFacts | undefined> {
    if (this.#files.has(path) || !readsReferences(path)) return this.#files.get(path);
    await this.#reads.run(async () => {
      await this.#fetch(path);
      await this.giveWay();
      if (!this.#files.has(path)) this.#files.set(path, this.store.factsOf(path));
    });
    return this.#files.get(path);
  }

  async search(search: Search): Promise<string[]> {
    if ("listing" in this.reach) {
      const finder = new SiteFinder(this);
      this.#textSearch ??= new TextSearch(diskTexts(this.checkout, this.reach.listing), LANGUAGES, (...where) =>
        finder.moduleOf(...where),
      );
      return this.#textSearch.search(search);
    }
    if (search.modules.length > 0) return this.reach.among;
    const names = anyWord(search.names.map(({ name }) => name));
    const found: string[] = [];
    for (const path of this.reach.among) {
      await this.giveWay();
      if (names.test(this.store.files.references(path) ?? "")) found.push(path);
    }
    return found;
  }

  linkedTo(ids: string[]): string[] {
    return this.store.edges.filesThatMayUse(ids);
  }

  heirsOf(ids: string[]): string[] {
    return this.store.contracts.filesBelow(ids);
  }

  agent(id: string): CodeAgent | undefined {
    if (!this.#agents.has(id)) this.#agents.set(id, this.store.agents.get(id));
    const agent = this.#agents.get(id);
    return agent?.orphaned === null ? agent : undefined;
  }

  newNamesOf(name: string): string[] {
    return this.store.events.formerlyNamed(name).flatMap((id) => this.agent(id)?.name ?? []);
  }

  mayHide(stem: string, extension: string): Promise<boolean> {
    return mayHide(this.checkout, [], stem, extension);
  }

  async text(path: string): Promise<string | undefined> {
    return this.readFile(path);
  }

  /** The index beside itself as it was, when these files were as given. */
  async comparedWith(olds: { path: string; facts: FileFacts | undefined }[]): Promise<Comparison> {
    const own = new Map(olds.map(({ path, facts }) => [path, facts]));
    const withOlds = (paths: string[], isHere: (path: string) => boolean): string[] => [
      ...paths.filter((path) => !own.has(path)),
      ...olds.flatMap(({ path, facts }) => (facts && isHere(path) ? path : [])),
    ];
    const before: Snapshot = {
      languages: LANGUAGES,
      rootName: this.rootName,
      giveWay: this.giveWay,
      paths: () => withOlds(this.paths(), () => true),
      filesIn: (folder) => withOlds(this.filesIn(folder), (path) => folderOf(path) === folder),
      readFile: (path) => this.readFile(path),
      outline: (path) => (own.has(path) ? own.get(path)?.outline : this.outline(path)),
      file: async (path) => (own.has(path) ? own.get(path) : this.file(path)),
    };
    const files: Comparison["files"] = [];
    for (const { path, facts } of olds) {
      // A file that is skipped now still has its code.
      const isSkipped = Boolean(this.store.files.get(path)?.skipped);
      files.push({ path, before: isSkipped ? undefined : facts, after: await this.file(path) });
    }
    return { before, after: this, files };
  }

  #fetch(path: string): Promise<unknown> | undefined {
    if (!("listing" in this.reach) || this.#fetched.get(path) === true || this.store.files.get(path)) return undefined;
    const known = this.#fetched.get(path);
    const fetching = known instanceof Promise ? known : this.reach.read(path).then(() => this.#fetched.set(path, true));
    this.#fetched.set(path, fetching);
    return fetching;
  }
}
