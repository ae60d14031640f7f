import { type Applied, type EditorBuffer, errorMessage, RemoraError } from "@remora/protocol";
import { isSameText } from "../analysis/merge/merge-edit.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { hunksBetween, splitLines } from "../analysis/text/hunks.ts";
import { firstConflictLine } from "../analysis/text/rebase.ts";
import { encodeLike } from "../analysis/text/text-format.ts";
import type { Session } from "../buffers/session.ts";
import type { Checkout } from "../files/checkout.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { FileChange } from "../store/proposal-table.ts";
import { mergeInto } from "./merge.ts";
import type { Staging, Write } from "./staging.ts";
import { fileConflict, planWholeFile, undoOf } from "./whole-file.ts";

/** Each failed try means that a file changed in the few milliseconds that it took. */
const MAX_TRIES = 20;
/** An editor that is sent this applies nothing, and answers with its buffer as it now is. */
const NO_VERSION = -1;

/** A file as it is now for one client: its buffer if it has one open, else the disk. */
type Current = { text: string } & ({ buffer: EditorBuffer } | { buffer?: undefined; bytes: Buffer; hash: string });

/** A change as it will be made: `base` is the file now, and `content` the file afterwards. */
type Step = FileChange & { keptImports: string[] } & (
    | { buffer: EditorBuffer; write?: undefined }
    | { buffer?: undefined; write: Write }
  );

export interface Tools {
  checkout: Checkout;
  parser: SourceParser;
  staging: Staging;
}

export interface Application {
  changes: FileChange[];
  session: Session;
  others: Session[];
  /** Whether a conflict is written with markers, or fails. */
  markers: boolean;
  /** Whether a buffer that has no changes of the user's is saved. */
  saves: boolean;
  /** Sees all the files before and after, just before they change, and throws to stop. */
  check(changes: FileChange[]): void;
  /** Stores the decision, in the transaction that makes the writes final. It is called again if one is made anew. */
  record(changes: FileChange[]): void;
  /** Withdraws what `record` stored, because the writes failed after all. */
  retract(): void;
}

export type Outcome = Pick<Applied, "files" | "notices">;

/** Merges changes into the current files and applies all of them, or none. It returns only once each file has its text. */
export async function applyChanges(tools: Tools, application: Application): Promise<Outcome> {
  const { session } = application;
  const progress: Progress = { landed: [], isRecorded: false };
  await refreshStaleBuffers(tools.checkout, application);
  try {
    await land(tools, application, progress);
  } catch (error) {
    if (progress.isRecorded) application.retract();
    await takeBack(tools, application, progress.landed, error);
    throw error;
  }
  const steps = application.changes.flatMap(({ path }) => progress.landed.find((step) => step.path === path) ?? []);
  return {
    files: steps.map(({ path, buffer }) => ({
      path,
      target: buffer ? "buffer" : "disk",
      saved: !buffer || session.buffer(path)?.modified === false,
    })),
    notices: steps.flatMap(({ path, keptImports }) =>
      keptImports.map((statement) => `${path} keeps \`${statement}\`, since later code uses it.`),
    ),
  };
}

interface Progress {
  /** The steps whose buffer or file has its new text. */
  landed: Step[];
  isRecorded: boolean;
}

/** Whatever the user or another program changes under a try is merged again in the next. */
async function land(tools: Tools, application: Application, progress: Progress): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      await attempt(tools, application, progress);
    } finally {
      tools.staging.discard();
    }
    if (progress.landed.length === application.changes.length) return;
  }
  throw new RemoraError("busy", "The files kept changing, so nothing was applied. Try again.");
}

async function attempt(tools: Tools, application: Application, progress: Progress): Promise<void> {
  const { checkout, staging } = tools;
  const { session, changes, others, saves } = application;
  const landed = new Set(progress.landed.map(({ path }) => path));
  const steps: Step[] = [];
  for (const change of changes) if (!landed.has(change.path)) steps.push(await plan(tools, application, change));
  const all = [...progress.landed, ...steps];
  application.check(all);
  for (const { path, buffer } of steps) if (!buffer) refuseIfUnsaved(others, path);

  const edits = steps.flatMap(({ path, base, content, buffer }) =>
    buffer ? { path, version: buffer.version, edits: lineEdits(base, content), save: saves && !buffer.modified } : [],
  );
  staging.prepare(steps.flatMap(({ write }) => write ?? []));
  if (staging.isOvertaken()) return;
  if (edits.length > 0) {
    if (!(await askEditor(checkout, session, edits))) return;
    progress.landed.push(...steps.filter(({ buffer }) => buffer));
    if (staging.isOvertaken()) return;
  }

  staging.commit(() => application.record(all));
  progress.isRecorded = true;
  for (const step of steps) if (step.write && staging.place(step.path)) progress.landed.push(step);
}

async function plan({ checkout, parser }: Tools, { session, markers }: Application, change: FileChange): Promise<Step> {
  const { path, credits, whole } = change;
  if (whole) {
    if (session.buffer(path)?.modified) throw fileConflict(path, whole, "it has unsaved changes");
    return { ...planWholeFile(checkout, change, whole), keptImports: [], buffer: undefined };
  }
  const current = currentOf(checkout, session, path);
  const { text, conflict, keptImports = [] } = await mergeInto(parser, change, current.text);
  if (conflict && !markers) {
    const where = `${path}:${firstConflictLine(text)}`;
    throw new RemoraError("conflict", `${where}: conflict, because ${conflict}. Nothing was applied.`);
  }
  const step = { path, credits, base: current.text, content: text, keptImports };
  if (current.buffer) return { ...step, buffer: current.buffer };
  return { ...step, write: { path, hash: current.hash, bytes: encodeLike(current.bytes, text, path) } };
}

/** Restores the files that had changed by the time that another turned out not to take its change. */
async function takeBack(tools: Tools, application: Application, landed: Step[], cause: unknown): Promise<void> {
  if (landed.length === 0) return;
  const nothing = (): void => {};
  const changes = landed.map(undoOf);
  try {
    const progress = { landed: [], isRecorded: false };
    await land(tools, { ...application, changes, markers: false, check: nothing, record: nothing }, progress);
  } catch (error) {
    const paths = landed.map(({ path }) => path).join(", ");
    const why = (each: unknown): string =>
      errorMessage(each).replace(/ (Nothing was applied|No file was changed)\./, "");
    throw new RemoraError(
      "partly_applied",
      `${why(cause)} The change had reached ${paths} by then, and could not be taken back: ${why(error)}`,
    );
  }
}

function currentOf(checkout: Checkout, session: Session, path: string): Current {
  const buffer = session.buffer(path);
  if (buffer) return { buffer, text: buffer.text };
  const file = readSourceFile(checkout.root, path);
  if (file.state === "read") return file;
  const cause = file.state === "missing" ? "it is gone" : file.reason;
  throw new RemoraError("conflict", `${path} cannot be changed: ${cause}. Nothing was applied.`);
}

function refuseIfUnsaved(others: Session[], path: string): void {
  if (!others.some((other) => other.buffer(path)?.modified)) return;
  throw new RemoraError(
    "unsaved_elsewhere",
    `${path} has unsaved changes in an editor, so nothing was applied. Save it, or do this from that editor.`,
  );
}

/** After a branch switch a clean buffer is behind its file, and a change must not be refused for what it shows. */
async function refreshStaleBuffers(checkout: Checkout, { session, changes }: Application): Promise<void> {
  const stale = changes.filter(({ path, whole }) => {
    const buffer = session.buffer(path);
    // An editor stops sending the text of a file that has no agents, so only it knows what is unsaved there.
    if (buffer && whole) return true;
    if (!buffer || buffer.modified) return false;
    const file = readSourceFile(checkout.root, path);
    return file.state === "read" && !isSameText(file.text, buffer.text);
  });
  const probes = stale.map(({ path }) => ({ path, version: NO_VERSION, edits: [], save: false }));
  if (probes.length > 0) await askEditor(checkout, session, probes);
}

type BufferEdit = { path: string; version: number; edits: LineEdit[]; save: boolean };
type LineEdit = { start_line: number; count: number; lines: string[] };

/** Says whether the editor applied the edits. Either way, the session then has its buffers as they are. */
async function askEditor(checkout: Checkout, session: Session, files: BufferEdit[]): Promise<boolean> {
  if (!session.client.apply)
    throw new RemoraError("no_editor", "This client holds the file open, but cannot apply edits.");
  const { applied, buffers } = await session.client.apply({ files });
  const reported = new Set(buffers.map(({ path }) => checkout.canonical(path)));
  for (const { path } of files) if (!reported.has(path)) session.forget(path);
  const isNews = (buffer: EditorBuffer): boolean =>
    buffer.version >= (session.buffer(checkout.canonical(buffer.path))?.version ?? 0);
  // An editor that has changed its buffers must find the decision stored, so the parsing is not waited for.
  for (const buffer of buffers.filter(isNews)) session.update(buffer).catch(() => {});
  return applied;
}

function lineEdits(before: string, after: string): LineEdit[] {
  return hunksBetween(splitLines(before), splitLines(after)).map(({ start, end, lines }) => ({
    start_line: start + 1,
    count: end - start,
    lines,
  }));
}
