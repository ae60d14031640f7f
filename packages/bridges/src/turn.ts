import type { LiveState, WaitReason } from "@remora/protocol";

export interface Status {
  state: LiveState;
  reason?: WaitReason;
}

/** An open dialog. `actor` is a subagent's id. Without `tool` or `text`, it is known only that some dialog is open. */
interface Ask {
  reason: "permission" | "question";
  actor?: string;
  tool?: string;
  /** What it asks, for the picker. */
  text?: string;
}

/** What an event of a hooked agent means, in no agent's own terms. */
export type Signal =
  | { type: "started" | "ended" | "interrupted" | "failed" }
  | { type: "prompted"; turnId?: string }
  | { type: "tool_started"; actor?: string }
  /** Without `tool`, all of the actor's tools have ended. */
  | { type: "tool_ended"; actor?: string; tool?: string }
  | ({ type: "asked" } & Ask)
  /** `busy` means that subagents work on in the background. */
  | { type: "stopped"; busy: boolean }
  /** A finished turn, from a source that the hooks make needless. */
  | { type: "notified" }
  /** The agent has been quiet for a while. */
  | { type: "reminded" }
  | Hint;

/** Read from the agent's title or files when they change. Hints close the gaps that hooks leave, and may be absent. */
export type Hint =
  | { type: "seems"; phase: "busy" | "ready" }
  | { type: "seems"; phase: "asking"; reason: Ask["reason"] }
  | { type: "turn_failed"; turnId: string };

export interface Turn {
  /** The status once the dialogs have closed. */
  base: Status;
  asks: Ask[];
  /** The parent's turn has ended, and only subagents work. */
  inBackground?: boolean;
  hasHooks?: boolean;
  turnId?: string;
  /** The last hint's. */
  phase?: "busy" | "ready" | "asking";
}

export const IDLE: Status = { state: "idle" };
export const WORKING: Status = { state: "working" };
export const DONE: Status = { state: "waiting", reason: "done" };
export const FAILED: Status = { state: "waiting", reason: "error" };

/** The most urgent dialog, if any is open. */
export function statusOf({ base, asks }: Turn): Status {
  const ask = asks.find(({ reason }) => reason === "permission") ?? asks[0];
  return ask ? { state: "waiting", reason: ask.reason } : base;
}

/** The turn after a signal. Undefined stands for an agent that is not known, or has ended. */
export function advance(known: Turn | undefined, signal: Signal): Turn | undefined {
  if (signal.type === "ended") return undefined;
  if (signal.type === "notified") return known?.hasHooks ? known : { base: DONE, asks: [] };
  if (signal.type === "seems" || signal.type === "turn_failed") return known && takeHint(known, signal);

  const turn: Turn = { base: WORKING, asks: [], ...known, hasHooks: true };
  const ofSubagents = turn.asks.filter((ask) => ask.actor);
  const settle = (base: Status, asks: Ask[] = []): Turn => ({ ...turn, base, asks, inBackground: false });
  switch (signal.type) {
    case "started":
    case "interrupted":
      return settle(IDLE);
    case "failed":
      return settle(FAILED);
    case "prompted":
      return { ...settle(WORKING, ofSubagents), turnId: signal.turnId, phase: "busy" };
    case "stopped":
      return signal.busy ? { ...settle(WORKING, ofSubagents), inBackground: true } : settle(DONE);
    case "reminded":
      // Versions that send no event for Esc are put right here.
      return turn.base.state === "working" && !turn.inBackground ? settle(IDLE, ofSubagents) : turn;
    case "asked": {
      const { type: _, ...ask } = signal;
      if (!ask.tool && !ask.text && turn.asks.length > 0) return turn;
      return { ...turn, asks: [...turn.asks.filter(({ tool }) => tool), ask].slice(-100) };
    }
    // Hidden subagents write summaries after the turn, so only the parent's own tools mean work.
    case "tool_started":
      return signal.actor ? turn : settle(WORKING, turn.asks);
    case "tool_ended": {
      const isAnswered = ({ actor, tool }: Ask): boolean =>
        actor === signal.actor && (!signal.tool || !tool || tool === signal.tool);
      const first = turn.asks.findIndex(isAnswered);
      const asks = turn.asks.filter((ask, index) => (signal.tool ? index !== first : !isAnswered(ask)));
      // A tool that was cut short can report after the turn's end, so its end starts no work.
      return known || !signal.actor ? { ...turn, asks } : undefined;
    }
  }
}

function takeHint(turn: Turn, hint: Hint): Turn {
  if (hint.type === "turn_failed") return hint.turnId === turn.turnId ? { ...turn, base: FAILED, asks: [] } : turn;
  const next = { ...turn, phase: hint.phase };
  const isWorking = turn.base.state === "working";
  switch (hint.phase) {
    case "asking":
      return isWorking && turn.asks.length === 0 ? { ...next, asks: [{ reason: hint.reason }] } : next;
    case "busy":
      if (turn.phase === "asking") return { ...next, asks: [] };
      return turn.phase === "ready" ? { ...next, base: WORKING } : next;
    case "ready":
      return isWorking ? { ...next, base: turn.inBackground ? DONE : IDLE, asks: [], inBackground: false } : next;
  }
}
