import { type ReportOptions, reportStatus } from "@remora/rpc";
import { boundRequest, describeQuestions, type Question } from "./request-text.ts";
import { DONE, FAILED, IDLE, type Status, statusOf, WORKING } from "./turn.ts";

export interface OpenCodeEvent {
  type: string;
  properties?: {
    id?: string;
    requestID?: string;
    permissionID?: string;
    sessionID?: string;
    reply?: string;
    permission?: string;
    patterns?: string[];
    metadata?: { command?: string };
    questions?: Question[];
    status?: { type?: string };
    error?: { name?: string };
  };
}

/** One OpenCode process, whose subagents are sessions of their own. */
export interface OpenCodeTurn {
  busy: string[];
  asks: { id?: string; session: string; reason: "permission" | "question"; text: string }[];
  /** What shows once no session is busy. */
  outcome: Status;
}

export const OPENCODE_START: OpenCodeTurn = { busy: [], asks: [], outcome: IDLE };

export function advanceOpenCode(turn: OpenCodeTurn, { type, properties = {} }: OpenCodeEvent): OpenCodeTurn {
  const { sessionID: session = "", id, requestID = properties.permissionID, status, error, reply } = properties;
  const others = turn.busy.filter((other) => other !== session);
  switch (type) {
    case "session.status":
      if (status?.type !== "idle") return { ...turn, busy: [...others, session], outcome: DONE };
      return { ...turn, busy: others, asks: turn.asks.filter((ask) => ask.session !== session) };
    case "session.error":
      return { ...turn, outcome: error?.name === "MessageAbortedError" ? IDLE : FAILED };
    case "permission.asked":
    case "question.asked": {
      const reason = type === "question.asked" ? "question" : "permission";
      return { ...turn, asks: [...turn.asks, { id, session, reason, text: describeAsked(properties) }] };
    }
    case "permission.replied":
    case "question.replied":
    case "question.rejected": {
      const isRefused = reply === "reject" || type === "question.rejected";
      return {
        ...turn,
        asks: turn.asks.filter((ask) => ask.id !== requestID),
        outcome: isRefused ? IDLE : turn.outcome,
      };
    }
    default:
      return turn;
  }
}

function describeAsked({
  questions,
  permission,
  metadata,
  patterns,
}: NonNullable<OpenCodeEvent["properties"]>): string {
  return questions ? describeQuestions(questions) : `${permission}: ${metadata?.command ?? patterns?.join("\n") ?? ""}`;
}

export function statusOfOpenCode({ busy, asks, outcome }: OpenCodeTurn): Status {
  return statusOf({ base: busy.length > 0 ? WORKING : outcome, asks });
}

/** The hooks of an OpenCode plugin that holds a connection for as long as OpenCode runs. */
export function bridgeOpenCode(options: Omit<ReportOptions, "agent" | "state">): {
  event(input: { event: OpenCodeEvent }): Promise<void>;
  dispose(): Promise<void>;
} {
  const reporter = reportStatus({ ...options, agent: "opencode", state: "idle" });
  let turn = OPENCODE_START;
  return {
    async event({ event }) {
      turn = advanceOpenCode(turn, event);
      const { state, reason } = statusOfOpenCode(turn);
      const id = turn.asks.at(-1)?.id;
      const text = turn.asks.map((ask) => ask.text).join("\n");
      reporter.update(state, reason, turn.asks.length > 0 ? { id, text: boundRequest(text) } : undefined);
      if (event.type === "server.instance.disposed") reporter.close();
    },
    dispose: async () => reporter.close(),
  };
}
