import { join } from "node:path";
import type { HookBridge, Payload } from "./bridge.ts";
import { describeRequest } from "./tool-input.ts";
import type { Hint, Signal } from "./turn.ts";

export const claude: HookBridge = {
  name: "claude",
  events: [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Notification",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SessionEnd",
  ],
  signal,
  // No hook fires on an approval, but this file turns `busy`.
  hintFile: {
    path: ({ transcript_path }, pid) =>
      transcript_path && pid ? join(transcript_path, "../../../sessions", `${pid}.json`) : undefined,
    read: readSessionFile,
  },
};

function signal(payload: Payload): Signal | undefined {
  const { agent_id: actor, tool_name: tool } = payload;
  switch (payload.hook_event_name) {
    case "SessionStart":
      // It can compact in the middle of a turn.
      return payload.source === "compact" ? undefined : { type: "started" };
    case "UserPromptSubmit":
      return { type: "prompted" };
    case "PreToolUse":
      return { type: "tool_started", actor };
    case "PermissionRequest": {
      const reason = tool === "AskUserQuestion" ? "question" : "permission";
      return { type: "asked", actor, tool, reason, text: describeRequest(tool, payload.tool_input) };
    }
    case "PostToolUse":
      return { type: "tool_ended", actor, tool };
    case "PostToolUseFailure":
      return payload.is_interrupt && !actor ? { type: "interrupted" } : { type: "tool_ended", actor, tool };
    case "PostToolBatch":
      return { type: "tool_ended", actor };
    case "SubagentStop":
      return actor ? { type: "tool_ended", actor } : undefined;
    case "Notification":
      return notification(payload.notification_type);
    case "Stop":
      return { type: "stopped", busy: payload.background_tasks?.some(isWorkingAgent) ?? false };
    case "StopFailure":
      return actor ? { type: "tool_ended", actor } : { type: "failed" };
    case "Interrupt":
      return actor ? { type: "tool_ended", actor } : { type: "interrupted" };
    case "SessionEnd":
      return { type: "ended" };
    default:
      return undefined;
  }
}

function notification(type: string | undefined): Signal | undefined {
  if (type === "permission_prompt") return { type: "asked", reason: "permission" };
  if (type === "elicitation_dialog") return { type: "asked", reason: "question" };
  return type === "idle_prompt" ? { type: "reminded" } : undefined;
}

/** A shell in the background, such as a dev server, may never end. */
function isWorkingAgent({ type = "", status }: { type?: string; status?: string }): boolean {
  return status === "running" && /agent|workflow/.test(type);
}

function readSessionFile(text: string): Hint | undefined {
  const field = (name: string): string => new RegExp(`"${name}":\\s*"([^"]*)"`).exec(text)?.[1] ?? "";
  switch (field("status")) {
    case "busy":
      return { type: "seems", phase: "busy" };
    case "idle":
    case "shell":
      return { type: "seems", phase: "ready" };
    case "waiting":
      // The user opened that one, with a command such as /model.
      if (field("waitingFor") === "dialog open") return undefined;
      return {
        type: "seems",
        phase: "asking",
        reason: /input|question/.test(field("waitingFor")) ? "question" : "permission",
      };
    default:
      return undefined;
  }
}
