import type { HookBridge, Payload } from "./bridge.ts";
import { describeRequest } from "./tool-input.ts";
import type { Hint, Signal } from "./turn.ts";

/** How much of a session's id Codex puts in the title. */
const TITLE_ID_LENGTH = 29;
const TITLE_PROMPT = "Generate a concise, single-line task title";

export const codex: HookBridge = {
  name: "codex",
  events: [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "Interrupt",
    "SessionEnd",
  ],
  signal,
  // No hook fires on an API error, but the transcript has it.
  hintFile: { path: (payload) => payload.transcript_path, read: readTranscript },
  // None fires on an approval either, but the title stops asking.
  readTitle: (title) =>
    title.includes("Action Required")
      ? { type: "seems", phase: "asking", reason: "question" }
      : { type: "seems", phase: "busy" },
  isTitleOf: (title, id) => id.length >= TITLE_ID_LENGTH && title.includes(id.slice(0, TITLE_ID_LENGTH)),
  isSharedServer: (command) => /codex\S* app-server\b/.test(command),
};

function signal(payload: Payload): Signal | undefined {
  const { agent_id: actor, tool_name: tool } = payload;
  switch (payload.hook_event_name ?? payload.type) {
    case "SessionStart":
      return payload.source === "compact" ? undefined : { type: "started" };
    case "UserPromptSubmit":
      return actor ? undefined : { type: "prompted", turnId: payload.turn_id };
    case "PreToolUse":
      return { type: "tool_started", actor };
    case "PermissionRequest":
      return { type: "asked", actor, tool, reason: "permission", text: describeRequest(tool, payload.tool_input) };
    case "PostToolUse":
      return { type: "tool_ended", actor, tool };
    case "Stop":
      return { type: "stopped", busy: false };
    case "Interrupt":
      return { type: "interrupted" };
    case "SessionEnd":
      return { type: "ended" };
    case "agent-turn-complete":
      // A hidden thread names the session while its first turn is still running.
      return payload["input-messages"]?.[0]?.startsWith(TITLE_PROMPT) ? undefined : { type: "notified" };
    default:
      return undefined;
  }
}

/** Quotes inside a string are escaped, so nothing that the model or a tool wrote can match. */
function readTranscript(text: string): Hint | undefined {
  const last = text.split("\n").findLast((line) => line.includes('"type":"task_complete"'));
  const turnId = last?.includes('"error":{') && /"turn_id":"([^"]+)"/.exec(last)?.[1];
  return turnId ? { type: "turn_failed", turnId } : undefined;
}
