// Pi and OpenCode have no command hooks, so these plugins run the feedback hook for them.
import { execFile } from "node:child_process";
import { fieldOf, textOf } from "./fields.ts";
import { mayChangeFiles, toolUseOf } from "./tool-use.ts";

/** The hook gives up sooner by itself. */
const GIVE_UP_MS = 10_000;

/** Runs the hook, and gives the text that it has for the agent. It never fails. */
export type AskFeedback = (event: string, fields: Record<string, unknown>) => Promise<string | undefined>;

export function feedbackAsker(launcher: string, agent: string): AskFeedback {
  return (hook_event_name, fields) => {
    const use = toolUseOf(textOf(fields, "tool_name") ?? "", fields.tool_input, "");
    const isNeedless = hook_event_name === "PreToolUse" ? !use || !mayChangeFiles(use) : fields.tool_name && !use;
    return new Promise<string | undefined>((resolve) => {
      if (isNeedless) return resolve(undefined);
      const options = { timeout: GIVE_UP_MS, killSignal: "SIGKILL" } as const;
      const hook = execFile(launcher, [agent], options, (error, stdout) => resolve(error ? undefined : stdout));
      hook.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name, ...fields, remora_pid: process.pid }));
    })
      .then((stdout) => {
        const output: unknown = stdout ? JSON.parse(stdout) : undefined;
        return textOf(output, "reason") ?? textOf(fieldOf(output, "hookSpecificOutput"), "additionalContext");
      })
      .catch(() => undefined);
  };
}

interface PiFeedbackEvent {
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  content?: object[];
  messages?: { role?: string; stopReason?: string }[];
}

interface PiContext {
  cwd: string;
  sessionManager: { getSessionId(): string };
}

/** The part of Pi's extension API that is used. */
export interface PiFeedbackApi {
  on(event: string, handler: (event: PiFeedbackEvent, context: PiContext) => Promise<object | undefined>): void;
  sendMessage(message: object, options: object): void;
}

export function feedPi(pi: PiFeedbackApi, ask: AskFeedback): void {
  const send = (name: string, { toolCallId, toolName, input }: PiFeedbackEvent, { cwd, sessionManager }: PiContext) =>
    ask(name, {
      session_id: sessionManager.getSessionId(),
      cwd,
      tool_use_id: toolCallId,
      tool_name: toolName,
      tool_input: input,
    });
  pi.on("before_agent_start", async (_, context) => void (await send("UserPromptSubmit", {}, context)));
  pi.on("tool_call", async (event, context) => void (await send("PreToolUse", event, context)));
  pi.on("tool_result", async (event, context) => {
    const text = await send("PostToolUse", event, context);
    return text ? { content: [...(event.content ?? []), { type: "text", text }] } : undefined;
  });
  pi.on("agent_end", async ({ messages }, context) => {
    // A run that failed or was interrupted has not chosen to stop.
    if (messages?.findLast(({ role }) => role === "assistant")?.stopReason !== "stop") return undefined;
    const content = await send("Stop", {}, context);
    const options = { deliverAs: "followUp", triggerTurn: true };
    if (content) pi.sendMessage({ customType: "remora", content, display: true }, options);
    return undefined;
  });
}

interface OpenCodeCall {
  tool: string;
  sessionID: string;
  callID: string;
  args?: unknown;
}

/** The hooks of an OpenCode plugin. */
export function feedOpenCode(cwd: string, ask: AskFeedback): object {
  /** A subagent is a session of its own, whose work belongs to its parent's. */
  const parents = new Map<string, string>();
  const rootOf = (id: string): string => (parents.has(id) ? rootOf(parents.get(id) ?? "") : id);
  const send = (name: string, id: string, fields = {}) =>
    ask(name, { session_id: rootOf(id), agent_id: parents.has(id) ? id : undefined, cwd, ...fields });
  const sendCall = (name: string, { tool, sessionID, callID, args }: OpenCodeCall) =>
    send(name, sessionID, { tool_use_id: callID, tool_name: tool, tool_input: args });
  return {
    "chat.message": async ({ sessionID }: { sessionID: string }) => void (await send("UserPromptSubmit", sessionID)),
    "tool.execute.before": async (call: OpenCodeCall, { args }: { args: unknown }) =>
      void (await sendCall("PreToolUse", { ...call, args })),
    "tool.execute.after": async (call: OpenCodeCall, result: { output?: unknown }) => {
      const text = await sendCall("PostToolUse", call);
      if (text && typeof result.output === "string") result.output += `\n\n${text}`;
    },
    async event({ event: { type, properties } }: { event: { type: string; properties?: unknown } }) {
      const [id, parent] = ["id", "parentID"].map((name) => textOf(fieldOf(properties, "info"), name));
      if (type === "session.created" && id && parent) parents.set(id, parent);
      const idle = type === "session.idle" && textOf(properties, "sessionID");
      if (idle && !parents.has(idle)) await send("Stop", idle);
    },
  };
}
