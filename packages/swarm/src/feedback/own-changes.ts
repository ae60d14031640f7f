// Tells a session's changes from everyone else's: they are what differs between the start and the end of its tool calls.
import { statSync } from "node:fs";
import type { ToolUse } from "@remora/protocol/internal";
import { rebase } from "../analysis/text/rebase.ts";
import type { Checkout } from "../files/checkout.ts";
import { committedSince, dirtyFiles, pathsBetween } from "../files/dirty-files.ts";
import { committedTexts } from "../files/revisions.ts";
import { readSourceFile } from "../files/source-file.ts";
import type { OpenCall, SessionRecords, SessionState, StoredChange, TextChange } from "../store/sessions.ts";

/** With more uncommitted files than this, copying them before each command would hold the agent up. */
const MAX_DIRTY_FILES = 2000;
const KEPT_STEPS = 200;
const KEPT_CALLS = 50;
/** Between a command's end and its hook's start. */
const HOOK_DELAY_MS = 250;
/** A call that is refused or interrupted never ends. One that has been open for this long is taken for such a call. */
const LONGEST_COMMAND_MS = 10 * 60_000;

/** A save in an editor. */
export interface Save {
  time: number;
  text: string;
}

export interface ChangeSources {
  checkout: Checkout;
  records: SessionRecords;
  /** The user's last save of each file, if a host has heard of it. */
  saves?: ReadonlyMap<string, Save>;
}

/** Looks at what a call could change. The result adds it to a session. */
export async function beginCall(
  { checkout, records }: ChangeSources,
  tool: ToolUse,
  actor: string,
): Promise<(session: SessionState) => void> {
  const startedAt = Date.now();
  const dirty = tool.writes_any ? await dirtyFiles(checkout) : undefined;
  const ignored = await checkout.excluded(tool.writes);
  const writes = tool.writes.filter((path) => !ignored.has(path));
  const paths = [...new Set([...writes, ...(dirty?.paths ?? [])])];
  if (paths.length > MAX_DIRTY_FILES) return () => {};
  const texts = paths.map((path) => [path, textOnDisk(checkout, path)] as const);
  return (session) => {
    const call: OpenCall = {
      id: tool.id,
      actor,
      startedAt,
      writes,
      mentions: tool.mentions,
      texts: texts.flatMap(([path, text]): OpenCall["texts"] =>
        text === undefined ? [] : [[path, records.keep(text)]],
      ),
      head: dirty?.head,
    };
    session.calls = [...session.calls.filter(({ id }) => id !== tool.id), call].slice(-KEPT_CALLS);
  };
}

/** Looks at what has changed since a call began. The result adds the session's own part of that to it. */
export async function endCall(
  sources: ChangeSources,
  call: OpenCall,
  ranSince: number,
): Promise<(session: SessionState) => void> {
  const { records } = sources;
  const differences = await differencesSince(sources, call);
  const changes = differences.filter(({ path }) => !isUsers(sources, call, path, ranSince));
  return (session) => {
    session.calls = session.calls.filter(({ id }) => id !== call.id);
    if (changes.length === 0) return;
    const others = records.all().filter(({ id }) => id !== session.id);
    const rivals = others.flatMap(({ calls }) => calls);
    const meanwhile = [session, ...others]
      .flatMap(({ steps }) => steps.filter(({ time }) => time > call.startedAt))
      .sort((a, b) => a.time - b.time);
    for (const { path, before: first, after } of changes) {
      const save = saveBeforeRun(sources, call, path, ranSince);
      const claimed = meanwhile
        .filter((step) => step.path === path && step.time > (save?.time ?? 0))
        .map((step) => records.withTexts(step));
      const before = claimed.reduce((text, step) => carry(step.before, step.after, text), save?.text ?? first);
      if (before === after) continue;
      const step = { path, before: records.keep(before), after: records.keep(after) };
      if (!rivals.some((rival) => hasBetterClaim(rival, call, step))) addStep(records, session, step);
    }
  };
}

/** `text` with the change from `from` to `to` made in it, except where they collide. Null stands for no file. */
export function carry(from: string | null, to: string | null, text: string | null): string | null {
  if (text === from) return to;
  return from === null || to === null || text === null ? text : rebase(from, to, text, { keepsYours: true }).text;
}

/** Null for no file, and undefined for one that is binary, too large or unreadable. */
export function textOnDisk(checkout: Checkout, path: string): string | null | undefined {
  const file = readSourceFile(checkout.root, path);
  return file.state === "missing" ? null : file.text;
}

async function differencesSince({ checkout, records }: ChangeSources, call: OpenCall): Promise<TextChange[]> {
  const olds = new Map<string, string | null | undefined>(call.texts.map(([path, key]) => [path, records.text(key)]));
  if (call.head !== undefined) {
    const { head, paths: dirty } = await dirtyFiles(checkout);
    const hasMoved = head !== null && head !== call.head;
    const [moved, committed] = hasMoved
      ? await Promise.all([
          pathsBetween(checkout, call.head, head),
          committedSince(checkout, call.head, head, call.startedAt),
        ])
      : [[], []];
    const own = new Set([...dirty, ...committed]);
    // What a pull or a switch of branches brought is other people's work.
    const brought = new Set(moved.filter((path) => !own.has(path)));
    for (const path of brought) olds.delete(path);
    const unknown = [...new Set([...dirty, ...moved])].filter((path) => !olds.has(path) && !brought.has(path));
    if (unknown.length > MAX_DIRTY_FILES) return [];
    const texts = await committedTexts(checkout, call.head, unknown);
    for (const [at, path] of unknown.entries()) olds.set(path, texts[at] ? texts[at].text : null);
  }
  return [...olds].flatMap(([path, before]) => {
    const after = textOnDisk(checkout, path);
    return before === undefined || after === undefined || before === after ? [] : { path, before, after };
  });
}

/** What the user saved while the call waited for permission, which is the text that it then ran on. */
function saveBeforeRun({ saves }: ChangeSources, call: OpenCall, path: string, ranSince: number): Save | undefined {
  const save = saves?.get(path);
  // An editing tool takes no time, so all of its call is the wait.
  return save && save.time > call.startedAt && (call.writes.includes(path) || save.time < ranSince) ? save : undefined;
}

/** Whether the user changed a file while the call waited for permission, or saved it while the call ran. */
function isUsers({ checkout, saves }: ChangeSources, call: OpenCall, path: string, ranSince: number): boolean {
  if (call.writes.includes(path)) return false;
  if ((saves?.get(path)?.time ?? 0) > call.startedAt && !call.mentions.includes(path)) return true;
  const changedAt = statSync(checkout.absolute(path), { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
  // A moved folder's files keep their times, so only a time within the wait says anything.
  return changedAt > call.startedAt && changedAt < ranSince - HOOK_DELAY_MS;
}

/** Of two calls that were both open when a file changed, it belongs to the one that names it, else to the later. */
function hasBetterClaim(rival: OpenCall, call: OpenCall, { path, after }: StoredChange): boolean {
  // An editing tool that began earlier and has not ended still waits for permission, or was refused.
  const longest = rival.head === undefined ? 0 : LONGEST_COMMAND_MS;
  if (call.startedAt - rival.startedAt > longest) return false;
  const seen = rival.texts.find(([other]) => other === path);
  const couldHave = seen ? seen[1] !== after : rival.head !== undefined;
  const strength = ({ writes, mentions }: OpenCall): number =>
    Number(writes.includes(path)) * 2 + Number(mentions.includes(path));
  return couldHave && (strength(rival) - strength(call) || rival.startedAt - call.startedAt) > 0;
}

function addStep(records: SessionRecords, session: SessionState, step: StoredChange): void {
  const { changes } = session;
  if (!session.hasTurnChanged) {
    changes.turn = [];
    session.turns++;
  }
  session.hasTurnChanged = true;
  session.hasNewSteps = true;
  session.steps = [...session.steps, { ...step, time: Date.now() }].slice(-KEPT_STEPS);
  for (const scope of ["turn", "session", "unjudged"] as const) {
    const earlier = changes[scope].find(({ path }) => path === step.path);
    // What others did between the two changes goes into the older text too.
    const before = earlier
      ? records.keep(carry(records.text(earlier.after), records.text(step.before), records.text(earlier.before)))
      : step.before;
    changes[scope] = changes[scope].filter((change) => change !== earlier);
    if (before !== step.after) changes[scope].push({ ...step, before });
  }
}
