import type { HookBridge, Payload } from "./bridge.ts";
import { describeRequest } from "./tool-input.ts";
import type { Hint, Signal } from "./turn.ts";

export const gemini: HookBridge = {
  name: "gemini",
  events: ["SessionStart", "BeforeAgent", "AfterTool", "Notification", "AfterAgent", "SessionEnd"],
  signal,
  // No hook fires on an approval or on Esc, but the title follows both.
  readTitle,
};

function signal(payload: Payload): Signal | undefined {
  switch (payload.hook_event_name) {
    case "SessionStart":
      return { type: "started" };
    case "BeforeAgent":
      return { type: "prompted" };
    case "AfterTool":
      return { type: "tool_ended" };
    case "Notification":
      if (payload.notification_type !== "ToolPermission") return undefined;
      // The event of a question leaves out its words.
      if (payload.details?.type === "ask_user") return { type: "asked", reason: "permission" };
      return { type: "asked", reason: "permission", text: describeRequest(payload.details?.type, payload.details) };
    case "AfterAgent":
      return { type: "stopped", busy: false };
    case "SessionEnd":
      return { type: "ended" };
    default:
      return undefined;
  }
}

function readTitle(title: string): Hint | undefined {
  if (title.startsWith("✋")) return { type: "seems", phase: "asking", reason: "permission" };
  if (title.startsWith("◇")) return { type: "seems", phase: "ready" };
  return /^[✦⏲]/.test(title) ? { type: "seems", phase: "busy" } : undefined;
}
