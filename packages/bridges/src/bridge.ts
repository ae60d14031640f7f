import * as z from "zod";
import type { Hint, Signal } from "./turn.ts";

// Agents change their payloads between versions, so a field of the wrong shape counts as absent.
const text = z.string().max(4096).optional().catch(undefined);

/** The fields that bridges read. Prompts and tools' output are not among them, and a tool's input is read only for a dialog. */
export const payloadSchema = z.object({
  hook_event_name: text,
  session_id: text,
  turn_id: text,
  agent_id: text,
  cwd: text,
  transcript_path: text,
  source: text,
  tool_name: text,
  tool_input: z.unknown().optional(),
  notification_type: text,
  /** What Gemini CLI asks to confirm. */
  details: z.looseObject({ type: text }).optional().catch(undefined),
  is_interrupt: z.boolean().optional().catch(undefined),
  background_tasks: z
    .array(z.object({ type: text, status: text }))
    .optional()
    .catch(undefined),
  type: text,
  "thread-id": text,
  "input-messages": z.array(z.string()).optional().catch(undefined),
});
export type Payload = z.infer<typeof payloadSchema>;

/** A terminal agent that reports through command hooks. */
export interface HookBridge {
  /** Its command, its name in the bar, and the argument of `agent-status-hook`. */
  name: string;
  /** The hook events that it needs. */
  events: string[];
  /** Undefined for an event that says nothing. */
  signal(payload: Payload): Signal | undefined;
  /** A file of the agent's that gives hints, and how to read its last 64 kB. */
  hintFile?: {
    path(payload: Payload, pid: number | undefined): string | undefined;
    read(text: string): Hint | undefined;
  };
  readTitle?(title: string): Hint | undefined;
  /** Whether a pane's title shows that it holds this session. */
  isTitleOf?(title: string, sessionId: string): boolean;
  /** Whether a hook's parent serves many panes, so that the hook's `TMUX_PANE` means nothing. */
  isSharedServer?(command: string): boolean;
}
