import * as z from "zod";

/**
 * `queued` waits for a parent or a free place. `interrupted` is a `running` task whose process is gone, or one that
 * has yet to start.
 */
const statusSchema = z.enum([
  "queued",
  "running",
  "interrupted",
  "done",
  "blocked",
  "pending",
  "exhausted",
  "failed",
  "cancelled",
]);
export type TaskStatus = z.infer<typeof statusSchema>;

const taskSchema = z.object({
  id: z.string(),
  description: z.string(),
  persona: z.object({ name: z.string(), prompt: z.string() }),
  /** Which agent works on it: `claude`, `codex`, `gemini`, `opencode` or a name from `tasks.agents`. */
  driver: z.string().default("claude"),
  model: z.string().nullable(),
  checks: z.array(z.string()),
  allow: z.array(z.string()),

  /** The checkout that started it, and an id that all checkouts of its repository share. */
  root: z.string(),
  repository: z.string(),
  base_commit: z.string(),
  base_branch: z.string().nullable(),
  branch: z.string(),
  worktree: z.string(),
  /** The tasks whose work it starts from. */
  after: z.array(z.string()).default([]),

  /** Each cap is on the whole task, across resumes. */
  max_iterations: z.number(),
  budget_usd: z.number().nullable(),
  timeout: z.string().nullable(),
  iterations: z.number(),
  cost_usd: z.number(),
  elapsed_seconds: z.number(),

  status: statusSchema,
  /** Why it stopped, what it asks, or why it is done but not verified. */
  reason: z.string().nullable(),
  progress: z.number().nullable(),
  /** The agent's last words. */
  summary: z.string(),
  /** Whether it is done, and the checks passed on the tree that it committed. */
  verified: z.boolean(),
  /** The agent's id of its conversation, as for `claude --resume`. */
  session_id: z.string().nullable().default(null),
  created_at: z.number(),
  updated_at: z.number(),
});

/** A task as callers see it. */
export interface Task extends z.infer<typeof taskSchema> {
  /** @internal The code agent that it reports to. */
  agent_id: string | null;
  /** @internal Whether the command line runs it in the background. */
  detached: boolean;
}

/** `task.json`, which adds what the run loop needs to remember. Fields that a later version adds are kept. */
export const recordSchema = z.looseObject({
  format: z.literal(1),
  ...taskSchema.shape,
  agent_id: z.string().nullable(),
  detached: z.boolean().default(false),
  /** Those of `after` whose work is not yet in its worktree. */
  awaits: z.array(z.string()).default([]),
  /** While its agent mends a merge: the commit that it must take in. */
  catch_up: z.string().nullable().default(null),
  /** The breaks that have cost it an iteration already. */
  told_broken: z.array(z.string()).default([]),
  /** More for the first prompt, such as a code agent's notes. */
  context: z.string().nullable(),
  preflight: z.boolean(),
  stage: z.enum(["new", "checked_out", "ready"]),
  /** What `tasks.copy` brought, which may be secret and is never committed. */
  copied: z.array(z.string()),
  /** Only release 0.1.0 fills these: where setup or a check made something, and what the agent then wrote there. */
  by_products: z.array(z.string()),
  claimed: z.array(z.string()),
  /** The tree on which the checks passed, while the task is verified. */
  verified_tree: z.string().nullable().default(null),
  /** The agent is done and only git failed, so a resume goes straight to the checks and the commit. */
  awaits_commit: z.boolean().default(false),
  /** A hook refused the commit's message, so the first line of the next reply becomes `subject`. */
  awaits_subject: z.boolean().default(false),
  subject: z.string().nullable().default(null),
  /** What the agent has yet to hear. */
  feedback: z.array(z.string()),
  /** Everything that the user said after the description, for an agent that has lost its conversation. */
  follow_ups: z.array(z.string()),
});
export type TaskRecord = z.infer<typeof recordSchema>;

const commandKind = z.enum(["setup", "preflight", "check", "commit"]);
export type CommandKind = z.infer<typeof commandKind>;

/** What happens to a task. Each is a line of its log. */
export const taskEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("queued"), id: z.string(), reason: z.string() }),
  z.object({ type: z.literal("started"), id: z.string(), branch: z.string(), worktree: z.string() }),
  z.object({ type: z.literal("iteration"), number: z.number(), of: z.number(), cost_usd: z.number() }),
  z.object({ type: z.literal("user"), text: z.string() }),
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool"), name: z.string(), detail: z.string() }),
  z.object({ type: z.literal("tool_error"), name: z.string(), message: z.string() }),
  z.object({ type: z.literal("refused"), name: z.string(), detail: z.string(), rule: z.string() }),
  z.object({ type: z.literal("signal"), signal: z.string(), payload: z.string().nullable() }),
  z.object({ type: z.literal("command"), kind: commandKind, command: z.string() }),
  z.object({
    type: z.literal("command_result"),
    kind: commandKind,
    command: z.string(),
    passed: z.boolean(),
    output: z.string(),
  }),
  z.object({ type: z.literal("rate_limited"), wait_seconds: z.number() }),
  z.object({ type: z.literal("notice"), message: z.string() }),
  z.object({ type: z.literal("finished"), status: statusSchema, reason: z.string().nullable() }),
]);
export type TaskEvent = z.infer<typeof taskEventSchema>;

/** How a run ends. */
export interface Ending {
  status: Exclude<TaskStatus, "queued" | "running" | "interrupted">;
  reason: string | null;
}
