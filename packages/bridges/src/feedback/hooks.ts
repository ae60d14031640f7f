// The hooks through which each terminal agent gets feedback.
import { createHash } from "node:crypto";
import type { FeedbackEvent, ToolUse } from "@remora/protocol/internal";
import { fieldOf, listOf, numberOf, textOf } from "./fields.ts";
import { mayChangeFiles, toolUseOf } from "./tool-use.ts";

type Moment = FeedbackEvent["moment"];

export interface FeedbackHooks {
  /** What each of its events means. */
  moments: Record<string, Moment>;
  /** The tools for which the events before and after a single tool are needed. By default, all. */
  matcher?: string;
  /** The agent's own limit on the hook, in its own unit. The hook gives up sooner. */
  timeout?: number;
  /** The output that makes it go on after a stop. */
  hold(text: string): object;
}

const block = (reason: string): object => ({ decision: "block", reason });
const withEachResult: FeedbackHooks = {
  moments: { UserPromptSubmit: "prompt", PreToolUse: "before_tool", PostToolUse: "results", Stop: "stop" },
  hold: block,
};

export const FEEDBACK_HOOKS: Record<string, FeedbackHooks | undefined> = {
  claude: {
    moments: {
      ...withEachResult.moments,
      PostToolUse: "after_tool",
      PostToolUseFailure: "after_tool",
      PostToolBatch: "results",
    },
    matcher: "Edit|MultiEdit|Write|NotebookEdit|Bash|mcp__.*",
    timeout: 10,
    // A block would show as an error.
    hold: (text) => contextOutput("Stop", text),
  },
  codex: { ...withEachResult, timeout: 10 },
  gemini: {
    moments: { BeforeAgent: "prompt", BeforeTool: "before_tool", AfterTool: "results", AfterAgent: "stop" },
    timeout: 10_000,
    hold: (reason) => ({ decision: "deny", reason }),
  },
  // Remora's own plugins send these.
  pi: withEachResult,
  opencode: { ...withEachResult, moments: { ...withEachResult.moments, Stop: "end" } },
};

export function contextOutput(hookEventName: string, additionalContext: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export interface FeedbackCall {
  event: FeedbackEvent;
  /** The agent's own name for the event. */
  name: string;
  prompt: string;
  /** The process of an agent that the status daemon knows by its connection. */
  pid: number | undefined;
}

/** Undefined for an event that needs nothing done. */
export function readFeedbackCall(
  agent: string,
  { moments }: FeedbackHooks,
  payload: unknown,
): FeedbackCall | undefined {
  const name = textOf(payload, "hook_event_name") ?? "";
  const [moment, session_id, cwd] = [moments[name], textOf(payload, "session_id"), textOf(payload, "cwd")];
  const actor = textOf(payload, "agent_id");
  if (!moment || !session_id || !cwd || (actor && moment === "prompt")) return undefined;
  const tools = toolsOf(payload);
  if ((moment === "before_tool" || moment === "after_tool") && !tools.some(mayChangeFiles)) return undefined;
  if (moment === "stop" && listOf(payload, "background_tasks").some(isWorkingAgent)) return undefined;
  const event = { agent, session_id, actor, cwd, moment, tools };
  return { event, name, prompt: textOf(payload, "prompt") ?? "", pid: numberOf(payload, "remora_pid") };
}

function toolsOf(payload: unknown): ToolUse[] {
  const batch = listOf(payload, "tool_calls");
  return (batch.length > 0 ? batch : [payload]).flatMap((call) => {
    const [name = "", input] = [textOf(call, "tool_name"), fieldOf(call, "tool_input")];
    // A batch's calls have each ended by their own event, or were refused. Gemini CLI gives calls no id.
    const id = batch.length > 0 ? "" : (textOf(call, "tool_use_id") ?? digestOf(name, input));
    const use = toolUseOf(name, input, id);
    return use ? { ...use, duration_ms: numberOf(call, "duration_ms") } : [];
  });
}

/** Only of what the user cannot edit in the dialog that comes between a call's two events. */
function digestOf(name: string, input: unknown): string {
  const subject = textOf(input, "command", "file_path") ?? "";
  return createHash("sha256").update(`${name} ${subject}`).digest("hex").slice(0, 16);
}

function isWorkingAgent(task: unknown): boolean {
  return textOf(task, "status") === "running" && /agent|workflow/.test(textOf(task, "type") ?? "");
}
