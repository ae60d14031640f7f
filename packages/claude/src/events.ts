import { RemoraError } from "@remora/protocol";
import type { Signal, SignalError } from "./signals/signal.ts";

/** What happens in a run. A run that goes well ends with one `result`; any other throws a ClaudeError. */
export type ClaudeEvent =
  | { type: "started"; sessionId: string; model: string }
  /** Only with `partialMessages`. The same text follows whole, as `text` or `thinking`. */
  | { type: "text_delta" | "thinking_delta"; text: string }
  /** One whole block of the agent's own words, never a subagent's. */
  | { type: "text" | "thinking"; text: string }
  | { type: "tool_call"; id: string; name: string; input: unknown; bySubagent: boolean }
  | { type: "tool_result"; id: string; name: string; content: string; isError: boolean; bySubagent: boolean }
  /** Each comes once, after the `text` that holds it. */
  | { type: "signal"; signal: Signal }
  | { type: "signal_error"; error: SignalError }
  /** A run's tokens are the sum of these. Input includes cached tokens. */
  | { type: "usage"; inputTokens: number; outputTokens: number }
  /**
   * A run's cost is the sum of `usd`, and `sessionUsd` includes the session's earlier runs.
   * It comes before a failure too, unless the process died.
   */
  | { type: "cost"; usd: number; sessionUsd: number }
  /** Claude Code will send a failed request again by itself. */
  | { type: "retry"; code: ClaudeErrorCode; attempt: number; delayMs: number }
  | { type: "result"; text: string; sessionId: string };

export type ClaudeErrorCode =
  | "sdk_missing"
  | "executable_missing"
  | "invalid_options"
  | "permissions_required"
  | "not_logged_in"
  | "billing"
  | "model_not_found"
  | "rate_limited"
  | "overloaded"
  | "api_error"
  | "session_not_found"
  | "max_turns"
  | "max_budget"
  | "timeout"
  | "cancelled"
  | "process_failed";

export class ClaudeError extends RemoraError {
  declare readonly code: ClaudeErrorCode;
  /** When a usage limit ends, in Unix seconds, if the API said so. */
  readonly resetsAt: number | undefined;

  constructor(code: ClaudeErrorCode, message: string, options: ErrorOptions & { resetsAt?: number } = {}) {
    super(code, message, options);
    this.resetsAt = options.resetsAt;
  }
}
