import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { errorMessage, RemoraError } from "@remora/protocol";
import { systemTraits } from "@remora/protocol/internal";

/** These three are fixed by `agent-status-hook`, of which users hold copies. */
const FORMAT = "remora-hook 1";
const END = "\n.end\n";
const MAX_FILE_BYTES = 1024 * 1024;
/** A hook that was killed leaves its file unfinished. */
const ABANDONED_MS = 10_000;
/** An event that waited this long for a daemon says nothing about the present. The hook deletes those too. */
const STALE_MS = 10 * 60_000;
const FALLBACK_POLL_MS = 100;
/** Long enough for a shared stream of watches to have been rebuilt. */
const REWATCH_MS = 250;

/** One run of a hook. */
export interface HookEvent {
  bridge: string;
  payload: unknown;
  /** The hook's parent. */
  parent?: number;
  /** The agent's own process, if the agent names it. */
  pid?: number;
  pane?: string;
  tmux?: string;
}

/**
 * The private folder where hooks leave their events, one file each. A hook takes a number above all that are there,
 * so the names keep the order of events even though each file is deleted as it is read.
 */
export class Spool {
  readonly #folder: string;
  readonly #onEvent: (event: HookEvent) => void;
  readonly #onProblem: (problem: string) => void;
  #recheck: NodeJS.Timeout | undefined;
  #catchUp: NodeJS.Timeout | undefined;
  #stopWatching: (() => void) | undefined;

  constructor(folder: string, onEvent: (event: HookEvent) => void, onProblem: (problem: string) => void) {
    this.#folder = folder;
    this.#onEvent = onEvent;
    this.#onProblem = onProblem;
  }

  /** Tells the hooks that this process reads the spool, and reads what they left before. */
  open(): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (lstatSync(this.#folder).uid !== process.getuid?.()) {
      throw new RemoraError(
        "spool_not_private",
        `${this.#folder} belongs to another user. Remove it, or choose another socket.`,
      );
    }
    chmodSync(this.#folder, 0o700);
    writeFileSync(join(this.#folder, ".pid"), `${process.pid}\n`, { mode: 0o600 });
    try {
      const watcher = watch(this.#folder, () => this.drain()).on("error", (error) => this.#pollInstead(error));
      this.#stopWatching = () => watcher.close();
    } catch (error) {
      this.#pollInstead(error);
    }
    this.drain();
    this.catchUp();
  }

  /** Call it after any watch of this process has been opened or closed, which can make the spool's own miss an event. */
  catchUp(): void {
    if (!systemTraits().sharesWatches) return;
    this.#catchUp = this.#catchUp?.refresh() ?? setTimeout(() => this.drain(), REWATCH_MS).unref();
  }

  /** Later events stay in the spool, and their hook starts a new daemon. */
  close(): void {
    if (!this.#stopWatching) return;
    this.#stopWatching();
    this.#stopWatching = undefined;
    rmSync(join(this.#folder, ".pid"), { force: true });
  }

  /** Hands over each finished event, in order. An unfinished one is from a hook that still runs, so none waits for it. */
  drain(): void {
    if (!this.#stopWatching) return;
    for (const name of this.#names()) {
      try {
        const event = this.#take(join(this.#folder, name));
        if (event) this.#onEvent(event);
      } catch (error) {
        this.#onProblem(`A hook's event is dropped: ${errorMessage(error)}`);
      }
    }
  }

  #pollInstead(error: unknown): void {
    this.#onProblem(`Cannot watch ${this.#folder}, so it is polled: ${errorMessage(error)}`);
    this.#stopWatching?.();
    const timer = setInterval(() => this.drain(), FALLBACK_POLL_MS);
    this.#stopWatching = () => clearInterval(timer);
  }

  #names(): string[] {
    try {
      return readdirSync(this.#folder)
        .filter((name) => /^\d+$/.test(name))
        .sort();
    } catch {
      return [];
    }
  }

  #take(path: string): HookEvent | undefined {
    const age = Date.now() - statSync(path).mtimeMs;
    const bytes = readFileSync(path);
    const isCut = bytes.length >= MAX_FILE_BYTES;
    if (!isCut && bytes.subarray(-END.length).toString() !== END) {
      if (age > ABANDONED_MS) rmSync(path);
      else this.#recheck = this.#recheck?.refresh() ?? setTimeout(() => this.drain(), ABANDONED_MS + 100).unref();
      return undefined;
    }
    rmSync(path);
    return age > STALE_MS ? undefined : parseEvent(bytes.toString(), isCut);
  }
}

function parseEvent(text: string, isCut: boolean): HookEvent {
  const header = text.split("\n", 6);
  const [format, bridge = "", parent, pid, pane, tmux] = header;
  if (format !== FORMAT) throw new Error("another version of agent-status-hook wrote it. Run `remora setup`.");
  const body = text.slice(header.join("\n").length, -END.length);
  const place = { parent: Number(parent) || undefined, pid: Number(pid) || undefined, pane, tmux };
  try {
    return { bridge, ...place, payload: isCut ? leadingFields(body) : JSON.parse(body.trim()) };
  } catch {
    // V8's own message quotes the input, which may hold a secret.
    throw new Error(`what ${bridge} sent is not JSON.`);
  }
}

/** The fields that matter stand before a tool's input and output, so a payload that was cut still has them. */
function leadingFields(json: string): Record<string, unknown> {
  const pairs = [...json.slice(0, 8192).matchAll(/"(\w+)":\s*("(?:[^"\\]|\\.)*")/g)];
  return Object.fromEntries(pairs.reverse().map(([, key, value = ""]) => [key, JSON.parse(value)]));
}
