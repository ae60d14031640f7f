import { type Applied, type EditorBuffer, RemoraError } from "@remora/protocol";
import { hunksBetween, splitLines } from "../analysis/text/hunks.ts";
import { rebase } from "../analysis/text/rebase.ts";
import { encodeLike } from "../analysis/text/text-format.ts";
import type { Session } from "../buffers/session.ts";
import type { Context } from "../context.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { FileChange } from "../store/proposal-table.ts";
import { Staging } from "./staging.ts";

/** Each failed try means that the user typed in the few milliseconds that it took. */
const MAX_TRIES = 20;

/** A file as it is now for one client: its buffer if it has one open, else the disk. */
type Current = { text: string } & ({ buffer: EditorBuffer } | { buffer?: undefined; bytes: Buffer; hash: string });

interface Application {
  changes: FileChange[];
  session: Session;
  others: Session[];
  /** Whether a conflict is written with markers, or fails. */
  markers: boolean;
  /** Sees each file just before it changes, and throws to stop. */
  check(path: string, text: string): void;
  /** Stores the decision, in the transaction that makes the writes final. It gets the files before and after. */
  record(changes: FileChange[]): void;
}

/** Rebases changes onto the current files and applies all of them, or none. */
export async function applyChanges(context: Context, application: Application): Promise<Applied["files"]> {
  const staging = new Staging(context);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      const files = await attempt(context, staging, application);
      if (files) return files;
    } finally {
      staging.finish();
    }
  }
  throw new RemoraError("busy", "The files kept changing, so nothing was applied. Try again.");
}

function currentOf({ checkout }: Context, session: Session, path: string): Current {
  const buffer = session.buffer(path);
  if (buffer) return { buffer, text: buffer.text };
  const file = readSourceFile(checkout.root, path);
  if (file.state === "read") return file;
  const cause = file.state === "missing" ? "it is gone" : file.reason;
  throw new RemoraError("conflict", `${path} cannot be changed: ${cause}. Nothing was applied.`);
}

async function attempt(
  context: Context,
  staging: Staging,
  application: Application,
): Promise<Applied["files"] | undefined> {
  const { session } = application;
  const steps = application.changes.map((change) => plan(context, application, change));
  // One file is left unsaved for the user to look at. Several are saved together, so that tests never see half.
  const edits = steps.flatMap(({ path, base, content, current: { buffer } }) =>
    buffer
      ? { path, version: buffer.version, edits: lineEdits(base, content), save: steps.length > 1 && !buffer.modified }
      : [],
  );
  staging.prepare(
    steps.flatMap(({ path, content, current }) =>
      current.buffer ? [] : { path, hash: current.hash, bytes: encodeLike(current.bytes, content, path) },
    ),
  );
  if (staging.overtaken()) return undefined;

  if (edits.length > 0) {
    if (!session.client.apply)
      throw new RemoraError("no_editor", "This client holds the file open, but cannot apply edits.");
    const { applied, buffers } = await session.client.apply({ files: edits });
    const reported = new Set(buffers.map(({ path }) => context.checkout.canonical(path)));
    for (const { path } of edits) if (!reported.has(path)) session.forget(path);
    const isNews = (buffer: EditorBuffer): boolean =>
      buffer.version >= (session.buffer(context.checkout.canonical(buffer.path))?.version ?? 0);
    // An editor that has changed its buffers must find the decision stored, so the parsing is not waited for.
    for (const buffer of buffers.filter(isNews)) session.update(buffer).catch(() => {});
    if (!applied) return undefined;
  }

  context.store.db.durably(() => {
    staging.commit();
    application.record(steps);
  });
  return steps.map(({ path, current }) => ({
    path,
    target: current.buffer ? "buffer" : "disk",
    saved: !current.buffer || session.buffer(path)?.modified === false,
  }));
}

function plan(context: Context, application: Application, change: FileChange): FileChange & { current: Current } {
  const { path } = change;
  const current = currentOf(context, application.session, path);
  if (!current.buffer && application.others.some((other) => other.buffer(path)?.modified)) {
    throw new RemoraError(
      "unsaved_elsewhere",
      `${path} has unsaved changes in an editor, so nothing was applied. Save it, or do this from that editor.`,
    );
  }
  application.check(path, current.text);
  const { text, conflictLine } = rebase(change.base, change.content, current.text);
  if (conflictLine !== undefined && !application.markers) {
    throw new RemoraError(
      "conflict",
      `${path}:${conflictLine}: conflict with a later change to the same lines. Nothing was applied.`,
    );
  }
  return { ...change, base: current.text, content: text, current };
}

function lineEdits(before: string, after: string): { start_line: number; count: number; lines: string[] }[] {
  return hunksBetween(splitLines(before), splitLines(after)).map(({ start, end, lines }) => ({
    start_line: start + 1,
    count: end - start,
    lines,
  }));
}
