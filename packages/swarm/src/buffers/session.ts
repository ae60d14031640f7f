import { posix } from "node:path";
import { type EditorBuffer, RemoraError } from "@remora/protocol";
import { type Credit, identify } from "../analysis/identity/identify.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { ParsedFile, SourceParser } from "../analysis/syntax/parser.ts";
import { normaliseText } from "../analysis/text/text-format.ts";
import type { Checkout } from "../files/checkout.ts";
import { readSourceFile, reasonToSkip } from "../files/source-file.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Store } from "../store/store.ts";
import type { Client } from "./client.ts";
import { Problems } from "./problems.ts";
import type { View } from "./view.ts";

interface Needs {
  store: Pick<Store, "agents" | "files" | "now" | "newAgentId">;
  checkout: Checkout;
  parser: SourceParser;
  checkFailures: Problems;
}

interface Overlay extends EditorBuffer {
  /** The newest text that has been parsed, which may be a version behind. */
  view: View | undefined;
  /** The index has moved on, so the view's ids must be worked out again. */
  isStale: boolean;
  isAdmitted: boolean;
  /** Resolves when this version is parsed, with the reason if it has no agents. */
  ready: Promise<string | null>;
}

/** One client's picture of the project: the disk, with the client's unsaved text and its diagnostics over it. */
export class Session {
  readonly client: Client;
  readonly problems: Problems;
  readonly #needs: Needs;
  readonly #indexer: Indexer;
  readonly #creditsOf: (path: string) => Credit[] | undefined;
  readonly #overlays = new Map<string, Overlay>();

  constructor(needs: Needs, indexer: Indexer, client: Client, creditsOf: (path: string) => Credit[] | undefined) {
    this.#needs = needs;
    this.#indexer = indexer;
    this.client = client;
    this.problems = new Problems(needs.store.now, needs.checkFailures);
    this.#creditsOf = creditsOf;
  }

  /** The text is held before this returns its promise, so that a request sent right behind it sees it. */
  async update(buffer: EditorBuffer): Promise<{ agents: CodeAgent[]; skipped: string | null; isPlain: boolean }> {
    const path = this.#needs.checkout.canonical(buffer.path);
    const earlier = this.#overlays.get(path);
    const overlay: Overlay = {
      ...buffer,
      path,
      text: normaliseText(buffer.text),
      view: earlier?.view,
      isStale: true,
      isAdmitted: earlier?.isAdmitted ?? false,
      ready: Promise.resolve(null),
    };
    overlay.ready = this.#indexer.ahead(this.#parse(overlay, earlier));
    this.#overlays.set(path, overlay);
    const skipped = await overlay.ready;
    const view = skipped === null ? this.#placed(overlay) : undefined;
    return { agents: view?.agents ?? [], skipped, isPlain: view?.parsed.isPlain === true };
  }

  forget(path: string): void {
    this.#overlays.delete(path);
    this.problems.forget(path);
  }

  buffer(path: string): EditorBuffer | undefined {
    return this.#overlays.get(path);
  }

  /** Resolves once every text sent so far has been parsed. */
  async caughtUp(): Promise<void> {
    await Promise.allSettled([...this.#overlays.values()].map(({ ready }) => ready));
  }

  noteCommit(paths: string[]): void {
    for (const path of paths) {
      const overlay = this.#overlays.get(path);
      if (overlay) overlay.isStale = true;
    }
  }

  /** The ids that the editor was last given for a file. */
  bufferAgents(path: string): CodeAgent[] | undefined {
    return this.#overlays.get(path)?.view?.agents;
  }

  /** An earlier parse of this very text. */
  parsed(path: string, text: string): ParsedFile | undefined {
    const view = this.#overlays.get(path)?.view;
    return view?.text === text ? view.parsed : undefined;
  }

  /** A file's agents where this client sees them. */
  agentsIn(path: string): CodeAgent[] {
    return this.#unsavedView(path)?.agents ?? this.#needs.store.agents.liveIn(path);
  }

  /** Also finds an agent that exists only in unsaved text. */
  agent(id: string): CodeAgent | undefined {
    const stored = this.#needs.store.agents.get(id);
    if (stored) return this.#unsavedView(stored.path)?.agents.find((agent) => agent.id === stored.id) ?? stored;
    for (const overlay of this.#overlays.values()) {
      const found = this.#placed(overlay)?.agents.find((agent) => agent.id === id);
      if (found) return found;
    }
    return undefined;
  }

  /** By path, each buffer that differs from its file or has none, also of a file that has no agents. */
  unsavedTexts(): Map<string, string> {
    const unsaved = [...this.#overlays.values()].filter((overlay) => this.#isUnsaved(overlay));
    return new Map(unsaved.map(({ path, text }) => [path, text]));
  }

  /** Every text that this client has and the index lacks. */
  async unsavedViews(): Promise<View[]> {
    await this.caughtUp();
    return [...this.#overlays.keys()].flatMap((path) => this.#unsavedView(path) ?? []);
  }

  /** A file as a turn must see it: the client's unsaved text, or else what is on disk now. */
  async view(path: string): Promise<View> {
    const overlay = this.#overlays.get(path);
    const isUnsaved = overlay && this.#isUnsaved(overlay);
    const skipped = isUnsaved ? await overlay.ready : null;
    const unsaved = isUnsaved && skipped === null && this.#placed(overlay);
    if (unsaved) return unsaved;
    await this.#indexer.open(path);
    const { store, checkout, parser } = this.#needs;
    const file = readSourceFile(checkout.root, path);
    if (skipped !== null || file.state !== "read" || !store.files.get(path)?.hash) throw await this.noAgents(path);
    return this.#place(path, file.text, await parser.parse(path, file.text), overlay?.view);
  }

  /** The error that says why a file has no agents. */
  async noAgents(path: string): Promise<RemoraError> {
    const { checkout } = this.#needs;
    const file = readSourceFile(checkout.root, path);
    if (file.state === "missing")
      return new RemoraError("unknown_agent", `There is no file ${path} in ${checkout.root}.`);
    const skipped = file.state === "skipped" ? file.reason : this.#needs.store.files.get(path)?.skipped;
    const reason = (await this.#refusal(path)) ?? skipped ?? "its unsaved text was refused";
    return new RemoraError("file_skipped", `${path} has no agents: ${reason}.`);
  }

  async #parse(overlay: Overlay, earlier: Overlay | undefined): Promise<string | null> {
    const { path, text } = overlay;
    await earlier?.ready.catch(() => {});
    overlay.view = earlier?.view;
    // The grammar loads while git is asked about the file.
    if (!earlier) this.#needs.parser.parse(posix.basename(path), "").catch(() => {});
    const reason = (earlier?.isAdmitted ? undefined : await this.#refusal(path)) ?? reasonToSkip(path, text);
    if (reason) return reason;
    overlay.isAdmitted = true;
    try {
      if (!overlay.modified || !overlay.view) await this.#indexer.open(path, { isAdmitted: !earlier });
      overlay.view = this.#place(path, text, await this.#needs.parser.parse(path, text), overlay.view);
      overlay.isStale = false;
      return null;
    } catch (error) {
      if (error instanceof RemoraError) return error.message;
      throw error;
    }
  }

  async #refusal(path: string): Promise<string | undefined> {
    if (this.#needs.store.files.get(path)?.hash) return undefined;
    return (await this.#needs.checkout.excluded([path])).get(path);
  }

  /** An editor does not call a new buffer modified until something is typed in it. */
  #isUnsaved({ path, text, modified }: Overlay): boolean {
    return modified || (text.trim() === "" && !this.#needs.checkout.has(path));
  }

  /** During a rebase the index stands still, so a clean buffer is newer than it too. */
  #unsavedView(path: string): View | undefined {
    const overlay = this.#overlays.get(path);
    return overlay && (this.#isUnsaved(overlay) || this.#needs.checkout.isMidOperation())
      ? this.#placed(overlay)
      : undefined;
  }

  #placed(overlay: Overlay): View | undefined {
    const { view } = overlay;
    if (view && overlay.isStale) overlay.view = this.#place(view.path, view.text, view.parsed, view);
    overlay.isStale = false;
    return overlay.view;
  }

  #place(path: string, text: string, parsed: ParsedFile, earlier: View | undefined): View {
    const { store } = this.#needs;
    const known = store.agents.everIn(path);
    const unsaved = lendable(store, known, earlier?.agents);
    const evidence = { known, unsaved, credits: this.#creditsOf(path), newId: store.newAgentId, born: store.now() };
    return { path, text, parsed, agents: identify(path, parsed.constructs, evidence) };
  }
}

/** Leaves out the agents that have since turned up in another file, whose ids are no longer this file's to give. */
export function lendable(
  store: Pick<Store, "agents">,
  known: CodeAgent[],
  unsaved: CodeAgent[] | undefined,
): CodeAgent[] | undefined {
  const own = new Set(known.map(({ id }) => id));
  return unsaved?.filter(({ id }) => own.has(id) || !store.agents.get(id));
}
