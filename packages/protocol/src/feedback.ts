import * as z from "zod";
import { uncheckedSchema } from "./agent.ts";
import { brokenUseSchema } from "./code-report.ts";

export const feedbackConfigSchema = z.object({
  notes: z
    .boolean()
    .default(true)
    .describe("Give a terminal agent or a task the notes of the files that it reads or edits"),
  broken: z.boolean().default(true).describe("Tell it what its edits have newly broken"),
  clashes: z.boolean().default(true).describe("Tell it once where its work clashes with another worktree's"),
  on_stop: z
    .boolean()
    .default(true)
    .describe("Ask a terminal agent once to go on if it stops with something certainly broken"),
});

/** One call of a tool, in no agent's own terms. Paths are absolute, or start from the event's `cwd`. */
const toolUseSchema = z.object({
  /** The same before the call and after it. */
  id: z.string(),
  /** The files that it shows, or that its command spells. */
  mentions: z.array(z.string()),
  writes: z.array(z.string()),
  /** Whether it may change files that it does not name, as a shell command can. */
  writes_any: z.boolean(),
  /** How long it ran, without the wait for permission, if the agent says. */
  duration_ms: z.number().optional(),
});
export type ToolUse = z.infer<typeof toolUseSchema>;

export const feedbackEventSchema = z.object({
  agent: z.string().min(1).max(256),
  session_id: z.string().min(1).max(256),
  /** A subagent, which has not heard what its parent has. */
  actor: z.string().max(256).optional(),
  cwd: z.string(),
  pane: z.string().max(256).optional(),
  /** The socket of the pane's tmux server. */
  server: z.string().optional(),
  /** `after_tool` only records. `results` also records, and is answered. `end` is a stop that cannot be held. */
  moment: z.enum(["prompt", "before_tool", "after_tool", "results", "stop", "end"]),
  tools: z.array(toolUseSchema),
  /** When the hook started, in Unix milliseconds. */
  sent_at: z.number().optional(),
  /** The agent gets no later answer, so what that holds does not count as told. */
  deadline: z.number().optional(),
});
export type FeedbackEvent = z.infer<typeof feedbackEventSchema>;

export const feedbackSchema = z.object({
  notes: z.array(
    z.object({
      selector: z.string(),
      text: z.string(),
      author: z.string(),
      stale: z.boolean(),
      shared: z.boolean().optional(),
    }),
  ),
  /** How many more notes there are. They come when their file is next read. */
  more_notes: z.number(),
  /** After tools, what is newly broken. At a stop that is held, all that the session has certainly broken. */
  broken: z.array(brokenUseSchema),
  unchecked: z.array(uncheckedSchema),
  /** New clashes with other worktrees, each in one line, and how many more there are. */
  clashes: z.array(z.string()),
  more_clashes: z.number(),
  /** Whether the session's next stop may be held. */
  may_hold: z.boolean(),
  /** At a stop: whether it is held, and how many places the session has certainly broken. */
  held: z.boolean(),
  breaks: z.number(),
});
export type Feedback = z.infer<typeof feedbackSchema>;
