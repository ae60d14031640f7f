import { type ReportOptions, reportStatus, type StatusReporter } from "@remora/rpc";
import { boundRequest } from "./request-text.ts";
import { DONE, FAILED, IDLE, type Status, WORKING } from "./turn.ts";

const EVENTS = ["session_start", "agent_start", "agent_end", "agent_settled", "ui_prompt_start", "ui_prompt_end"];

export interface PiEvent {
  type: string;
  kind?: string;
  title?: string;
  aborted?: boolean;
  messages?: { role?: string; stopReason?: string }[];
}

export interface PiTurn {
  base: Status;
  /** An extension's open dialog. */
  dialog?: Status;
  /** That dialog's title. */
  asked?: string;
  /** How the last run ended, for `agent_settled`. */
  outcome?: Status;
  /** This Pi has been seen to send `agent_settled`. Then `agent_end` can be passed over, as it also fires between retries. */
  settles?: boolean;
}

/** The part of Pi's extension API that is used. */
export interface PiApi {
  on(event: string, handler: (event: PiEvent, context: { cwd?: string }) => void): void;
}

export function advancePi(turn: PiTurn, event: PiEvent): PiTurn {
  const { settles } = turn;
  switch (event.type) {
    case "session_start":
      return { settles, base: IDLE };
    case "agent_start":
      return { settles, base: WORKING };
    case "agent_end":
      return settles ? { ...turn, outcome: outcomeOf(event) } : { base: outcomeOf(event), outcome: outcomeOf(event) };
    case "agent_settled":
      return { settles: true, base: event.aborted ? IDLE : (turn.outcome ?? outcomeOf(event)) };
    case "ui_prompt_start":
      // Outside a turn, the user opened it.
      if (turn.base.state !== "working") return turn;
      return {
        ...turn,
        asked: event.title,
        dialog: { state: "waiting", reason: event.kind === "confirm" ? "permission" : "question" },
      };
    case "ui_prompt_end":
      return { ...turn, dialog: undefined, asked: undefined };
    default:
      return turn;
  }
}

/** Holds a connection from the start of each session to its end. */
export function bridgePi(pi: PiApi, options: Omit<ReportOptions, "agent" | "state">): void {
  let turn: PiTurn = { base: IDLE };
  let reporter: StatusReporter | undefined;
  for (const type of EVENTS) {
    pi.on(type, (event, { cwd = options.cwd }) => {
      turn = advancePi(turn, { ...event, type });
      const { state, reason } = turn.dialog ?? turn.base;
      reporter ??= reportStatus({ ...options, agent: "pi", cwd, state, reason });
      reporter.update(state, reason, turn.dialog && { text: boundRequest(turn.asked ?? "") });
    });
  }
  pi.on("session_shutdown", () => {
    reporter?.close();
    reporter = undefined;
  });
}

function outcomeOf({ messages }: PiEvent): Status {
  const stopReason = messages?.findLast(({ role }) => role === "assistant")?.stopReason;
  if (stopReason === "aborted") return IDLE;
  return stopReason === "error" ? FAILED : DONE;
}
