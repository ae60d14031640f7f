import { isDeepStrictEqual } from "node:util";
import { errorMessage, RemoraError } from "@remora/protocol";
import type { Descriptor } from "../analysis/languages/descriptor.ts";
import { isResolverConfig, parserVersionOf, parserVersions } from "../analysis/languages/index.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { Languages } from "../analysis/model/language.ts";
import { changedLookups } from "../analysis/resolve/lookups.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { breathe, pace } from "../breathe.ts";
import { type Checkout, readOrNot } from "../files/checkout.ts";
import { NOTES_FOLDER } from "../files/note-folder.ts";
import type { OwnLanguages } from "../files/own-languages.ts";
import { currentStamp, hashOf } from "../files/source-file.ts";
import { Watcher } from "../files/watcher.ts";
import { Gate } from "../gate.ts";
import type { Reach } from "../mail/index-snapshot.ts";
import { type OpenVerdict, Postman } from "../mail/postman.ts";
import type { Notify } from "../notify.ts";
import type { Store } from "../store/store.ts";
import { commitFile, type IdentityHints } from "./commit-file.ts";
import { type LoadedFile, type LoadJob, loadFile, loadInWorkers } from "./load-file.ts";
import { Settler } from "./settler.ts";
import { supersedeBranch, supersedeUncommitted } from "./uncommitted.ts";
import { isScript, possibleHeirs } from "./unlisted-files.ts";

const MAX_FILES = 200_000;
/** Fewer files than this are parsed before a worker thread could have started. */
const MIN_FILES_FOR_WORKERS = 12;
const PROGRESS_MS = 100;
const LONG_COMMIT_MS = 20;

export interface IndexerOptions {
  store: Store;
  checkout: Checkout;
  parser: SourceParser;
  /** The parser's languages, and the settings that a worker makes the same of. */
  languages: Languages<Descriptor>;
  ownLanguages: OwnLanguages;
  notify: Notify;
  notice(message: string): void;
  closing: AbortSignal;
  /** False for a folder that is no project, of which only named files are indexed. */
  whole: boolean;
  watch: boolean;
  hints(path: string): IdentityHints;
  /** The agents of these files are not what they were. */
  onCommit(paths: string[]): void;
}

/** Keeps the index true to the disk. Files are committed one by one, and then their batch is settled as a whole. */
export class Indexer {
  readonly #options: IndexerOptions;
  readonly #languages: Languages<Descriptor>;
  readonly #batches = new Gate();
  readonly #postman: Postman;
  readonly #settler: Settler;
  readonly #watcher: Watcher | undefined;
  /** When each file's committed text was asked for, so that a slower, older read cannot replace it. */
  readonly #readAt = new Map<string, number>();
  readonly #urgent = new Set<Promise<unknown>>();
  /** The agents of files without a language that have just gone from the disk. */
  readonly #lost: CodeAgent[] = [];
  #nextScan: Promise<void> | undefined;
  /** The index is being made from nothing, so the graph can answer no question yet. */
  #isFirstScan = false;
  /** The scans that have been asked for and have not ended. Undefined before the first. */
  #scans: number | undefined;
  #progressAt = 0;
  /** The batches that have yet to end. The gate also counts those who only wait for them. */
  #unsettled = 0;

  constructor(options: IndexerOptions) {
    const { store, checkout, notice, onCommit } = options;
    this.#options = options;
    this.#languages = options.languages;
    this.#postman = new Postman(store, checkout);
    this.#settler = new Settler({ ...options, root: checkout.root, postman: this.#postman, onMove: onCommit });
    const onChange = (paths: string[] | "all"): void =>
      this.#inBackground(paths === "all" ? this.scan() : this.sync(paths));
    if (options.watch && options.whole)
      this.#watcher = new Watcher(checkout, {
        follows: (path) => this.#follows(path) || isResolverConfig(path) || path.startsWith(`${NOTES_FOLDER}/`),
        onChange,
        notice,
        giveWay: () => this.giveWay(),
      });
  }

  get isIndexing(): boolean {
    return !this.#batches.isIdle;
  }

  /** Whether every file has been compared with the index, and only single files have changed since. */
  get hasCaughtUp(): boolean {
    return this.#scans === 0;
  }

  /** `catchUp` says whether to look for what changed while nothing was watching. */
  start(catchUp: boolean): void {
    const { store, whole } = this.#options;
    this.#isFirstScan = whole && !store.flag("indexed");
    const started = catchUp || !this.#hasSeenAll() ? this.scan() : this.#batch(async () => this.#watcher?.refresh());
    this.#inBackground(
      started.finally(() => {
        this.#isFirstScan = false;
      }),
    );
  }

  /** Compares every file with the index. */
  scan(): Promise<void> {
    const { store } = this.#options;
    if (!this.#nextScan) this.#scans = (this.#scans ?? 0) + 1;
    this.#nextScan ??= this.#batch(
      () => this.#scan(),
      () => {
        // A small project reports no progress, and its clients must still hear that the graph is whole.
        if (!store.flag("indexed")) this.#progress(0, 0);
        this.#scans &&= this.#scans - 1;
        store.setFlag("indexed", true);
        store.setFlag("seeded", false);
        store.files.setVersionsRead(parserVersions(this.#languages));
      },
    );
    return this.#nextScan;
  }

  /** Takes in these files' text, and resolves once their mail is stored. That does not wait for a first index. */
  async sync(paths: string[]): Promise<void> {
    if (!this.#isFirstScan) return this.#batch(() => this.#loadChanged(paths));
    await this.beforeFirstIndex(async (reach) => {
      for (const path of await this.#admit(paths.filter((path) => this.#follows(path)))) await this.#load([path]);
      for (const path of paths.filter(isResolverConfig)) this.#noteResolverConfig(path);
      await this.#postman.deliver(reach);
      await this.#judgeUncommitted(reach, paths);
    });
    this.#inBackground(this.#batch(async () => {}));
  }

  /** The same for a file that an editor has just written. The watcher has already taken in what git wrote before that. */
  syncSaved(path: string): Promise<void> {
    const sync = (): Promise<void> => this.sync([path]);
    return this.#watcher?.isGitQuiet && this.hasCaughtUp ? this.#postman.asSaved(path, sync) : sync();
  }

  /** Judges every use that is open afresh, and gives those that are broken or cannot be told. */
  async review(): Promise<OpenVerdict[]> {
    const early = await this.beforeFirstIndex(async (reach) => {
      await this.#judgeUncommitted(reach);
      return this.#postman.review(reach);
    });
    return early ?? this.#batches.run(() => this.#postman.review());
  }

  /** While the first index is being made, runs work that reads just the files it needs. Otherwise gives undefined. */
  async beforeFirstIndex<T>(work: (reach: Reach) => Promise<T>): Promise<T | undefined> {
    return this.#isFirstScan ? this.ahead(this.#everyFile().then(work)) : undefined;
  }

  /** Every file of the project. In a folder that is no project, only those that have been named. */
  async listing(): Promise<string[]> {
    return this.#options.whole ? this.#options.checkout.files() : this.#options.store.files.paths();
  }

  /** Makes one file's agents current, ahead of any scan. Its edges and mail follow. Any text file joins the index so. */
  async open(path: string, { isAdmitted = false } = {}): Promise<void> {
    // Workers can take seconds to report their first file, and until then a client would take the graph for whole.
    if (this.#isFirstScan && this.#unsettled > 0) this.#progress(0, 0);
    const opening = isAdmitted ? this.#load([path]) : this.#admit([path]).then((admitted) => this.#load(admitted));
    if (await this.ahead(opening)) this.#inBackground(this.#batch(async () => {}));
  }

  /** Gives agents to those of these files that have none only because nobody has used them here. */
  async openUnused(paths: string[]): Promise<void> {
    const { checkout } = this.#options;
    const isUnused = (path: string): boolean =>
      !this.#follows(path) && checkout.isFile(path) && checkout.canonicalIfInside(path) === path;
    const unused = [...new Set(paths)].filter(isUnused);
    if (unused.length > 0) await this.#batch(async () => this.#load(await this.#admit(unused)));
  }

  /** Has a scan give way to work that somebody waits for. The work must not wait for a scan. */
  ahead<T>(work: Promise<T>): Promise<T> {
    this.#urgent.add(work);
    return work.finally(() => this.#urgent.delete(work));
  }

  /** Resolves once all that has been asked for so far is done. */
  idle(): Promise<void> {
    return this.#batches.run(() => {});
  }

  /** Runs work between two batches, when every move has been joined and all mail is stored. */
  between<T>(work: () => T): Promise<T> {
    return this.#batches.run(work, this.#options.closing);
  }

  async close(): Promise<void> {
    this.#watcher?.close();
    await this.idle();
  }

  /** Whether the index has followed this very checkout, with today's parsers. */
  #hasSeenAll(): boolean {
    const { store } = this.#options;
    return (
      store.flag("indexed") &&
      !store.flag("seeded") &&
      isDeepStrictEqual(store.files.versionsRead(), parserVersions(this.#languages))
    );
  }

  async #everyFile(): Promise<Reach> {
    return { listing: await this.#options.checkout.files(), read: (path) => this.#load([path]) };
  }

  async #judgeUncommitted(reach: Reach, only?: string[]): Promise<void> {
    // Halfway through a rebase the files are nobody's intent.
    if (this.#options.checkout.isMidOperation()) return;
    const needs = { ...this.#options, read: (path: string) => this.#load([path]) };
    await supersedeUncommitted(needs, only);
    await this.#postman.deliver(reach);
    if (!only && (await supersedeBranch(needs))) await this.#postman.deliver(reach);
  }

  /** Resolves once the work that somebody waits for is done. */
  async giveWay(): Promise<void> {
    await breathe();
    if (this.#urgent.size === 0) return;
    await Promise.allSettled(this.#urgent);
    await breathe();
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((error) => {
      if (!this.#options.closing.aborted) this.#options.notice(`Indexing stopped: ${errorMessage(error)}`);
    });
  }

  async #batch(load: () => Promise<unknown>, onSettled?: () => void): Promise<void> {
    const { closing, notify } = this.#options;
    this.#unsettled++;
    try {
      await this.#batches.run(async () => {
        await load();
        await this.#loadHeirs();
        await this.#settler.settle(() => this.#progress(0, 0));
        onSettled?.();
        // Only for the clients of this moment. A host repeats a `notice` to later ones, when the file may be mended.
        this.#options.store.sharedNotes.announce((message) => notify("host.notice", { message }));
      }, closing);
    } finally {
      if (--this.#unsettled === 0 && this.#progressAt > 0) {
        this.#progressAt = 0;
        notify("swarm.progress", { indexing: false, done: 0, total: 0 });
      }
    }
  }

  async #scan(): Promise<void> {
    await breathe();
    // Whoever asks from here on may have changed a file that this scan has passed already.
    this.#nextScan = undefined;
    const { store, checkout } = this.#options;
    const known = new Map(store.files.present().map((file) => [file.path, file]));
    // Watching starts before listing, so that no new file falls between the two.
    await this.#watcher?.refresh();
    const listed = this.#options.whole ? await checkout.files() : [...known.keys()];
    const noted = new Set(store.notes.paths());
    const sources = listed.filter(
      (path) =>
        this.#languages.of(path) || known.has(path) || noted.has(path) || isScript(this.#languages, checkout, path),
    );
    if (sources.length > MAX_FILES) {
      const message = `${checkout.root} has ${sources.length} source files, over the limit of ${MAX_FILES}. Open a smaller folder, or ignore more in .gitignore.`;
      throw new RemoraError("too_many_files", message);
    }
    const changed: string[] = [];
    for (const [index, path] of sources.entries()) {
      const file = known.get(path);
      known.delete(path);
      if (
        file?.parser !== parserVersionOf(path, this.#languages) ||
        file.stamp !== currentStamp(checkout.absolute(path))
      )
        changed.push(path);
      if (index % 500 === 0) await this.giveWay();
    }
    // What is no longer listed has been deleted, has come under an ignore rule, or is listed in another spelling.
    const excluded = new Set((await checkout.excluded([...known.keys()])).keys());
    for (const path of known.keys()) if (checkout.nameInGit(path) !== path) excluded.add(path);
    this.#commit([...excluded].map((path) => ({ path, state: "missing" })));
    const unlisted = [...known.keys()].filter((path) => !excluded.has(path));
    for (const path of new Set([...listed.filter(isResolverConfig), ...store.files.resolverConfigs()]))
      this.#noteResolverConfig(path);
    await this.#load([...changed, ...unlisted]);
    if (!this.#options.whole || this.#hasSeenAll()) return;
    const reach = { listing: listed, read: (path: string) => this.#load([path]) };
    await this.#postman.deliver(reach);
    await this.#judgeUncommitted(reach);
  }

  /** Whether the index holds a file, or would at its next scan. */
  #follows(path: string): boolean {
    const { store, checkout } = this.#options;
    return Boolean(this.#languages.of(path) ?? store.files.get(path)) || isScript(this.#languages, checkout, path);
  }

  async #loadChanged(paths: string[]): Promise<void> {
    const followed = paths.filter((path) => this.#follows(path));
    const admitted = await this.#admit(followed);
    for (const path of paths.filter(isResolverConfig)) this.#noteResolverConfig(path);
    await this.#load(admitted);
  }

  /** Nothing else would take in the new name of a plain file that was renamed, and its notes would stay behind. */
  async #loadHeirs(): Promise<void> {
    const { store, checkout, whole } = this.#options;
    const lost = this.#lost.splice(0);
    if (lost.length === 0 || !whole) return;
    const unused = (await checkout.files()).filter((path) => !this.#languages.of(path) && !store.files.get(path)?.hash);
    await this.#load(await possibleHeirs(lost, unused, this.#options));
  }

  async #admit(paths: string[]): Promise<string[]> {
    const { store, checkout } = this.#options;
    const excluded = await checkout.excluded(paths.filter((path) => !store.files.get(path)?.hash));
    return paths.filter((path) => !excluded.has(path));
  }

  /** Says whether any file's text was new. */
  async #load(paths: string[]): Promise<boolean> {
    const { store, checkout, parser, closing } = this.#options;
    for (const path of new Set(paths.filter(isResolverConfig))) this.#noteResolverConfig(path);
    // Halfway through a rebase the files are nobody's intent. They are taken in once, at its end.
    const isHeld = checkout.isMidOperation() && store.flag("indexed");
    const jobs = paths.flatMap((path): LoadJob | [] => {
      const file = store.files.get(path);
      const hash = file?.parser === parserVersionOf(path, this.#languages) ? file.hash : null;
      return isHeld && hash ? [] : { path, hash };
    });
    const startedAt = performance.now();
    let [done, isNews] = [0, false];
    const take = async (file: LoadedFile): Promise<void> => {
      closing.throwIfAborted();
      const afterLongCommit = pace(LONG_COMMIT_MS);
      if ((this.#readAt.get(file.path) ?? 0) <= startedAt) {
        if (jobs.length === 1) this.#readAt.set(file.path, startedAt);
        isNews = this.#commit([file]) || isNews;
      }
      done++;
      if (jobs.length >= MIN_FILES_FOR_WORKERS) this.#progress(done, jobs.length);
      await (done < jobs.length ? this.giveWay() : afterLongCommit());
    };
    if (jobs.length < MIN_FILES_FOR_WORKERS) {
      for (const job of jobs) await take(await loadFile(checkout.root, job, parser));
      return isNews;
    }
    // Starting workers takes every core.
    await this.giveWay();
    for await (const file of loadInWorkers({ root: checkout.root, own: this.#options.ownLanguages }, jobs, closing))
      await take(file);
    return isNews;
  }

  #commit(files: LoadedFile[]): boolean {
    const { store } = this.#options;
    for (const { path, state } of files) {
      if (state === "missing" && !this.#languages.of(path)) this.#lost.push(...store.agents.liveIn(path).slice(0, 1));
    }
    const commit = (file: LoadedFile): boolean =>
      commitFile(store, file, this.#options.hints(file.path), this.#languages);
    const changed = store.db.bulk(() => files.filter(commit)).map(({ path }) => path);
    if (changed.length === 0) return false;
    this.#settler.noteCommit();
    this.#options.onCommit(changed);
    return true;
  }

  #noteResolverConfig(path: string): void {
    const { store, checkout } = this.#options;
    const text = readOrNot(checkout.absolute(path));
    store.db.transaction(() => {
      if (!store.files.putResolverConfig(path, text === undefined ? text : hashOf(text))) return;
      store.edges.invalidate(changedLookups(this.#languages, path, undefined, undefined));
      this.#settler.noteCommit();
    });
  }

  #progress(done: number, total: number): void {
    if (performance.now() - this.#progressAt < PROGRESS_MS && (done < total || total === 0)) return;
    this.#progressAt = performance.now();
    this.#options.notify("swarm.progress", { indexing: true, done, total });
  }
}
