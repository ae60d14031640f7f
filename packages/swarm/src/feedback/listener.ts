// Follows terminal agents' sessions in one checkout, and decides what each is told. It does no hook's input or output.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Config } from "@remora/protocol";
import type { BrokenUse, CodeChange, CodeReport, Feedback, FeedbackEvent, ToolUse } from "@remora/protocol/internal";
import { readsReferences } from "../analysis/languages/index.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { NoteFolder } from "../files/note-folder.ts";
import { hashOf } from "../files/source-file.ts";
import type { SessionState, TextChange } from "../store/sessions.ts";
import type { ClashWatch } from "./clash-watch.ts";
import { notesIn } from "./file-notes.ts";
import { type CodeSource, reportOn } from "./own-breaks.ts";
import { beginCall, type ChangeSources, endCall } from "./own-changes.ts";
import { tellClashes, untoldClashes } from "./own-clashes.ts";

const NOTES_AT_ONCE = 12;
/** Beside more notes, clashes wait for the next message, which could otherwise grow too long. */
const MAX_NOTES_BESIDE_CLASHES = 8;
const NOTHING: Feedback = {
  notes: [],
  more_notes: 0,
  broken: [],
  unchecked: [],
  clashes: [],
  more_clashes: 0,
  may_hold: false,
  held: false,
  breaks: 0,
};

export interface ListenerParts extends ChangeSources {
  code: CodeSource;
  clashWatch: ClashWatch;
  /** Undefined for a repository that has no private notes yet. */
  notesPath: string | undefined;
  noteFolder: NoteFolder;
  /** A turn that changed something has ended. */
  onTurnEnd?(session: SessionState): void;
}

/** Takes in one event of a session, and says what its agent should hear. */
export function hear(event: FeedbackEvent, parts: ListenerParts, switches: Config["feedback"]): Promise<Feedback> {
  return new Hearing(event, parts, switches).answer();
}

class Hearing {
  readonly #id: string;
  readonly #actor: string;
  readonly #tools: ToolUse[];

  constructor(
    private readonly event: FeedbackEvent,
    private readonly parts: ListenerParts,
    private readonly switches: Config["feedback"],
  ) {
    this.#id = `${event.agent}:${event.session_id}`;
    this.#actor = event.actor ?? "";
    const inside = (paths: string[]): string[] =>
      paths.flatMap((path) => parts.checkout.canonicalIfInside(resolve(event.cwd, path)) || []);
    this.#tools = event.tools.map((tool) => ({
      ...tool,
      mentions: inside(tool.mentions),
      writes: inside(tool.writes),
    }));
  }

  async answer(): Promise<Feedback> {
    const { moment } = this.event;
    if (moment === "prompt") this.#beginTurn();
    else if (moment === "before_tool") await this.#beginCalls();
    else if (moment === "stop" || moment === "end") return this.#stop();
    else await this.#endCalls();
    if (moment === "after_tool")
      this.parts.code.expect?.(this.#tools.flatMap(({ writes, mentions }) => [...writes, ...mentions]));
    if (moment !== "results") return NOTHING;

    const news = this.switches.broken || this.switches.on_stop ? await this.#judgeNewSteps() : undefined;
    // Notes that cannot be read must not cost the agent its list of breaks.
    const notes = this.switches.notes ? await this.#takeNotes().catch(() => undefined) : undefined;
    const session = this.parts.records.get(this.#id);
    const isInDoubt = session !== undefined && session.broke.length + session.changes.unjudged.length > 0;
    const hasRoom = (notes?.notes.length ?? 0) <= MAX_NOTES_BESIDE_CLASHES;
    const clashes =
      session && this.switches.clashes && (await this.#takeClashes(session, hasRoom).catch(() => undefined));
    return {
      ...NOTHING,
      ...notes,
      ...(this.switches.broken && news),
      ...clashes,
      may_hold: this.switches.on_stop && isInDoubt,
    };
  }

  async #takeClashes(
    session: SessionState,
    hasRoom: boolean,
  ): Promise<Pick<Feedback, "clashes" | "more_clashes"> | undefined> {
    const { clashWatch, checkout } = this.parts;
    const changedAt = session.steps.at(-1)?.time;
    if (changedAt === undefined) return undefined;
    const known = await clashWatch.known(changedAt, this.event.deadline);
    // What a subagent hears ends with it, so a clash is kept for the agent that answers for the work.
    const canTell = hasRoom && this.#actor === "" && !this.#isLate;
    if (!canTell || untoldClashes(known, checkout.root, session).length === 0) return undefined;
    return this.#update((current) => tellClashes(known, checkout.root, current));
  }

  #beginTurn(): void {
    if (!this.parts.records.get(this.#id)) return;
    this.#update((session) => {
      // A call that was refused or interrupted never ends. Subagents may work on in the background.
      session.calls = session.calls.filter(({ actor }) => actor !== "");
      session.hasTurnChanged = false;
      session.wasHeld = false;
      // The user may have mended what was found too late for the last turn.
      session.hasNewSteps ||= session.lateReport !== undefined;
    });
  }

  async #beginCalls(): Promise<void> {
    // Outside git nothing says which files are the project's, or what they held.
    if (!this.parts.checkout.gitDir) return;
    for (const tool of this.#tools.filter(({ writes, writes_any }) => writes_any || writes.length > 0)) {
      this.#update(await beginCall(this.parts, tool, this.#actor));
      this.parts.code.expect?.([...tool.writes, ...tool.mentions]);
    }
  }

  async #endCalls(): Promise<void> {
    for (const { id, duration_ms = Infinity } of this.#tools) {
      const call = this.parts.records.get(this.#id)?.calls.find((open) => open.id === id);
      if (call) this.#update(await endCall(this.parts, call, (this.event.sent_at ?? 0) - duration_ms));
    }
  }

  /** What the changes since the last look broke, and has not been told. */
  async #judgeNewSteps(): Promise<Pick<Feedback, "broken" | "unchecked"> | undefined> {
    const { records } = this.parts;
    const known = records.get(this.#id);
    if (!known?.hasNewSteps && !known?.lateReport) return undefined;
    const [judged, late] = this.#update((session) => {
      const stillTrue = session.hasNewSteps ? undefined : session.lateReport;
      session.hasNewSteps = false;
      session.lateReport = undefined;
      return [session.changes.unjudged, stillTrue] as const;
    });
    const report = late ?? (await this.#report(judged.map((change) => records.withTexts(change))));
    const { changes, broken, unchecked } = report;
    return this.#update((session) => {
      session.broke = [...new Set([...followRenames(session.broke, changes), ...broken.map(({ agent }) => agent)])];
      if (this.#isLate) {
        if (isDeepStrictEqual(session.changes.unjudged, judged)) session.lateReport = report;
        return undefined;
      }
      // A file that does not parse yet can hide what it broke, so it is judged again from the same older text.
      const isHidden = (path: string): boolean => readsReferences(path) && unchecked.some((each) => each.path === path);
      session.changes.unjudged = session.changes.unjudged.filter(
        ({ path, after }) => isHidden(path) || !judged.some((each) => each.path === path && each.after === after),
      );
      const news = broken.filter((each) => !session.toldBreaks.includes(keyOf(each)));
      session.toldBreaks = session.changes.unjudged.length > 0 ? broken.map(keyOf) : [];
      return { broken: news, unchecked };
    });
  }

  async #takeNotes(): Promise<Pick<Feedback, "notes" | "more_notes"> | undefined> {
    const { records, checkout, code, notesPath } = this.parts;
    const session = records.get(this.#id);
    const changed = session?.steps.filter(({ time }) => time >= session.notesAt).map(({ path }) => path) ?? [];
    const named = this.#tools.flatMap(({ mentions, writes }) => [...mentions, ...writes]);
    const paths = [...new Set([...named, ...changed])];
    if (paths.length === 0) return undefined;
    // A shared note can be edited by hand, so no time says that its text is new.
    const keyOfNote = ({ id, text }: { id: string; text: string }): string => `${this.#actor} ${id} ${hashOf(text)}`;
    const isUntold = (note: { id: string; text: string }): boolean => !session?.toldNotes.includes(keyOfNote(note));
    const found = await notesIn(paths, { checkout, code, notesPath, folder: this.parts.noteFolder }, isUntold);
    if (found.length + changed.length === 0 || this.#isLate) return undefined;
    return this.#update((current) => {
      // The hook of a parallel tool may have told some meanwhile.
      const fresh = found.filter((note) => !current.toldNotes.includes(keyOfNote(note)));
      const told = fresh.slice(0, NOTES_AT_ONCE);
      current.toldNotes.push(...told.map(keyOfNote));
      current.notesAt = Date.now();
      const notes = told.map(({ selector, text, author, stale, shared }) => ({
        selector,
        text,
        author,
        stale,
        shared,
      }));
      return { notes, more_notes: fresh.length - told.length };
    });
  }

  async #stop(): Promise<Feedback> {
    const { records, onTurnEnd } = this.parts;
    if (!records.get(this.#id)) return NOTHING;
    const broken = this.switches.broken || this.switches.on_stop ? await this.#stillBroken() : [];
    const [session, held] = this.#update((current) => {
      const canHold = this.event.moment === "stop" && this.switches.on_stop && !current.wasHeld && !this.#isLate;
      const isHeld = canHold && broken.some((each) => !current.heldFor.includes(keyOf(each)));
      if (isHeld) current.heldFor = broken.map(keyOf);
      else current.heldFor = current.heldFor.filter((key) => broken.some((each) => keyOf(each) === key));
      current.wasHeld = isHeld;
      current.broke = [...new Set(broken.map(({ agent }) => agent))];
      current.breaksLeft = broken.length;
      current.calls = current.calls.filter(({ actor }) => actor !== "");
      return [current, isHeld] as const;
    });
    if (!held && session.hasTurnChanged) onTurnEnd?.(session);
    records.prune(Date.now());
    return { ...NOTHING, held, breaks: broken.length, broken: held ? broken : [] };
  }

  /** A construct that someone else broke later, by using the session's new code wrongly, is not among them. */
  async #stillBroken(): Promise<CodeReport["broken"]> {
    const { records } = this.parts;
    this.#update((session) => {
      session.hasNewSteps = session.changes.unjudged.length > 0;
    });
    await this.#judgeNewSteps();
    const broke = new Set(records.get(this.#id)?.broke);
    if (broke.size === 0) return [];
    const { broken } = await this.#report(records.changes(this.#id, "session"));
    return broken.filter(({ agent, certain }) => certain && broke.has(agent));
  }

  #report(changes: TextChange[]): Promise<CodeReport> {
    const { records, checkout, code } = this.parts;
    const recent = records.get(this.#id)?.steps.map(({ path }) => path) ?? [];
    return reportOn(changes, [...new Set(recent)], checkout, code);
  }

  get #isLate(): boolean {
    return Date.now() > (this.event.deadline ?? Infinity);
  }

  #update<T>(change: (session: SessionState) => T): T {
    const { agent, pane, server } = this.event;
    return this.parts.records.update(this.#id, agent, Date.now(), (session) => {
      if (pane) Object.assign(session, { pane, server: server ?? null });
      return change(session);
    });
  }
}

/** Lines move, so a break is known by its construct and its cause. */
function keyOf({ agent, summary }: BrokenUse): string {
  return `${agent} ${summary}`;
}

/** These selectors, and those that their constructs have after the changes. */
function followRenames(selectors: string[], changes: CodeChange[]): string[] {
  const moves = changes.flatMap(({ path, name, old_path = path, old_name = name, node_type }) => {
    const at = (file: string, label: string) =>
      selectorOf({ path: file, qualifiedName: node_type === "file" ? "" : label });
    return at(old_path, old_name) === at(path, name) ? [] : { from: at(old_path, old_name), to: at(path, name) };
  });
  const renamed = selectors.flatMap((selector) =>
    moves.flatMap(({ from, to }) => (selector.startsWith(from) ? to + selector.slice(from.length) : [])),
  );
  return [...selectors, ...renamed];
}
