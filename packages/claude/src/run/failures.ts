import type { SDKAssistantMessageError, SDKResultMessage } from "@anthropic-ai/claude-agent-sdk";
import { errorCode, errorMessage } from "@remora/protocol";
import { ClaudeError, type ClaudeErrorCode } from "../events.ts";

const API_CODES: Partial<Record<SDKAssistantMessageError, ClaudeErrorCode>> = {
  authentication_failed: "not_logged_in",
  oauth_org_not_allowed: "not_logged_in",
  cloud_credential_error: "not_logged_in",
  billing_error: "billing",
  account_on_hold: "billing",
  model_not_found: "model_not_found",
  rate_limit: "rate_limited",
  overloaded: "overloaded",
};

const ADVICE: Partial<Record<ClaudeErrorCode, string>> = {
  not_logged_in: "Run `claude` and log in, or set ANTHROPIC_API_KEY.",
  model_not_found: "Choose another model.",
  permissions_required: "Run as an ordinary user, or allow the tools that are needed one by one.",
};

/** Decided by the API's own error and status, and never by words in a message. */
export function apiErrorCode(error?: SDKAssistantMessageError, status?: number | null): ClaudeErrorCode {
  return status === 529 ? "overloaded" : ((error && API_CODES[error]) ?? "api_error");
}

export function failure(code: ClaudeErrorCode, cause: string, resetsAt?: number): ClaudeError {
  const sentence = cause.trim().replace(/([^.!?])$/, "$1.");
  return new ClaudeError(code, [sentence, ADVICE[code]].filter(Boolean).join(" "), { resetsAt });
}

/** An API failure arrives as a `success` with `is_error`, after an assistant message that names its kind. */
export function resultFailure(
  result: SDKResultMessage,
  apiError: SDKAssistantMessageError | undefined,
  resetsAt: number | undefined,
): ClaudeError | undefined {
  switch (result.subtype) {
    case "success":
      if (!result.is_error) return undefined;
      return failure(apiErrorCode(apiError, result.api_error_status), `Claude Code: ${result.result}`, resetsAt);
    case "error_max_turns":
      return failure("max_turns", "Claude Code reached its limit of turns");
    case "error_max_budget_usd":
      return failure("max_budget", "Claude Code reached its budget");
    default: {
      const reason = result.startup_failure_reason;
      const cause = `Claude Code: ${result.errors.join("; ")}`;
      if (reason === "resume_target_not_found") return failure("session_not_found", cause);
      return failure(reason === "bypass_root" ? "permissions_required" : "process_failed", cause);
    }
  }
}

/** For a run that ended with no result at all. */
export function processFailure(cause: unknown, spawnError: Error | undefined, stderr: string): ClaudeError {
  if (spawnError) {
    const path = "path" in spawnError ? spawnError.path : "Claude Code";
    const problem = errorCode(spawnError) === "ENOENT" ? "does not exist" : `cannot be run (${errorCode(spawnError)})`;
    return new ClaudeError("executable_missing", `The Claude Code executable ${path} ${problem}.`, { cause });
  }
  const what = cause === undefined ? "Claude Code ended without a result" : errorMessage(cause);
  return new ClaudeError("process_failed", [what, stderr.trim()].filter(Boolean).join(": "), { cause });
}
