import type { Key } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@remora/protocol";
import type { OpenRequest } from "@remora/protocol/internal";
import type { Daemon } from "../client.ts";

/** After a key that may have closed the dialog, the agent has this long to say so before the next key is tried. */
const SETTLE_MS = 200;
/** Readline's names, and tmux's. */
const MOVING_KEYS: Record<string, string> = {
  up: "Up",
  down: "Down",
  left: "Left",
  right: "Right",
  home: "Home",
  end: "End",
  backspace: "BSpace",
  delete: "DC",
};

/** Passes the user's keys, in order, to the one request that they saw. Once one is refused, so are all after it. */
export class Answering {
  readonly request: OpenRequest;
  /** Why keys are no longer passed. */
  ended: string | undefined;
  readonly #daemon: Daemon;
  #queue: Promise<void> = Promise.resolve();
  #isInWord = false;

  constructor(daemon: Daemon, request: OpenRequest) {
    this.#daemon = daemon;
    this.request = request;
  }

  /** Resolves when the key has been sent or refused. */
  press(pressed: Key): Promise<void> {
    const key = tmuxKey(pressed);
    if (key) this.#queue = this.#queue.then(() => this.#send(key));
    return this.#queue;
  }

  async #send(key: string): Promise<void> {
    if (this.ended) return;
    const { agent_id, request_id } = this.request;
    try {
      await this.#daemon.request("answer", { agent_id, request_id, key });
    } catch (error) {
      this.ended = errorMessage(error);
      return;
    }
    // A lone letter can be a shortcut, such as `y`. One that follows another is text, which must not lag.
    const isText = /^\D$/u.test(key);
    const mayClose = isText ? !this.#isInWord : !Object.values(MOVING_KEYS).includes(key);
    this.#isInWord = isText;
    if (mayClose) await sleep(SETTLE_MS);
  }
}

/** Undefined for a key that is not passed, such as Ctrl-Z. */
function tmuxKey({ name = "", sequence = "", shift, ctrl, meta }: Key): string | undefined {
  if (ctrl || meta) return undefined;
  if (name === "return" || name === "enter") return "Enter";
  if (name === "tab") return shift ? "BTab" : "Tab";
  return MOVING_KEYS[name] ?? (/^\P{Cc}$/u.test(sequence) ? sequence : undefined);
}
